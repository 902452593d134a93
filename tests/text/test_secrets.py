import re

import pytest

from lume_git.text.secrets import find_secrets, mask_secrets


def noise(size):
    return ("q7Zt3KmB9wLp2Vn8" * 20)[:size]


HEX = "7c1e9a4f0b3d5e2a" * 4
UUID = "7c1e9a4f-0b3d-4e2a-9c1e-9a4f0b3d5e2a"
KEY_START = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n"
KEY_END = "\n-----END OPENSSH " + "PRIVATE KEY-----"
TOKENS = [
    ("Anthropic key", "sk-ant-" + "api03-" + noise(40) + "_-" + noise(51) + "AA"),
    ("OpenAI key", "sk-" + "proj-" + noise(120)),
    ("OpenAI key", "sk-" + noise(48)),
    ("OpenRouter key", "sk-" + "or-v1-" + HEX),
    ("API key", "sk-" + "cp-" + noise(100)),
    ("API key", "sk-" + f"zz-{noise(20)}.{noise(29)}"),
    ("API key", "sk-" + f"ws-H.{noise(6)}.{noise(4)}.{noise(60)}"),
    ("OpenAI key", "sk-" + f"{noise(32)}.{noise(16)}"),
    ("Airtable token", "pat" + f"{noise(14)}.{HEX}"),
    ("Z.ai key", f"{HEX[:32]}.{noise(16)}"),
    ("Discord bot token", "MT" + f"{noise(24)}.G{noise(5)}.{noise(38)}"),
    ("Terraform token", noise(14) + ".atlas" + f"v1.{noise(67)}"),
    ("signed web token", "ZXlK" + noise(120)),
    ("Slack webhook", "hooks.slack" + f".com/workflows/T0AB12CD3/A0EF45GH6/4426602/{noise(24)}"),
    ("GitHub token", "ghp_" + noise(36)),
    ("GitHub token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "glpat-" + noise(20)),
    ("AWS access key", "AKIA" + noise(16).upper()),
    ("Google key", "AIza" + noise(35)),
    ("Slack token", "xoxb-" + "1234567890-1234567890-" + noise(24)),
    ("Stripe key", "sk_" + "live_" + noise(24)),
    ("npm token", "npm_" + noise(36)),
    ("Hugging Face token", "hf_" + noise(34)),
    ("Telegram bot token", "1234567890" + ":AA" + noise(33)),
    ("Gemini key", "AQ" + ".Ab8RN6" + noise(44)),
    ("Bedrock key", "AB" + "SK" + noise(128)),
    ("Google OAuth secret", "ya29" + ".c." + noise(200)),
    ("GitLab token", "gl" + "rt-" + noise(20)),
    ("Azure client secret", "abc8" + "Q~" + noise(34)),
    ("Vault token", "hv" + "s." + noise(95)),
    ("Notion token", "nt" + "n_" + noise(46)),
    ("Databricks token", "da" + "pi" + HEX[:32]),
    ("Sentry token", "snt" + "ryu_" + HEX),
    ("Tavily key", "tvly" + "-dev-" + noise(32)),
    ("signed web token", f"eyJ{noise(33)}.eyJ{noise(70)}.{noise(43)}"),
    ("private key", KEY_START + f"{noise(70)}\n{noise(70)}\n{noise(7)}=" + KEY_END),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_a_token_is_masked_whole_wherever_it_stands(kind, token):
    for frame in ("{}", "{}.Then", "{}.json", "KEY={} and", 'a "{}".', "密钥是{}。", "line\\n{}\n"):
        assert mask_secrets(frame.format(token)) == frame.format(f"[masked {kind}]")


def test_only_the_secret_part_of_a_url_or_setting_goes():
    masked = mask_secrets(f"postgres://app:{noise(12)}@db/x aws_secret_access_key = {noise(40)}")
    assert masked == (
        "postgres://app:[masked password in a URL]@db/x "
        "aws_secret_access_key = [masked AWS secret key]"
    )
    assert find_secrets(masked) == []


@pytest.mark.parametrize(
    "text",
    [
        "commit " + "9fceb02d0a" * 4 + " and sha256:" + "e3b0c442" * 8,
        "id 123e4567-e89b-12d3-a456-426614174000, msg_01" + noise(22),
        "Rotated the API key; the new one starts with sk-ant- and is in the vault.",
        "task-" + noise(40) + " and sk-learn-pipeline-for-the-quarterly-forecast",
        "AKIA" + "IOSFODNN7EXAMPLE and ghp_" + "x" * 36,
        "postgres://app:${DB_PASSWORD_1}@db, git@host:a/b.git, http://host:8080/@ann",
        f"API key rotated in commit: {HEX[:40]}, token id: {noise(20)}, key to the run: {UUID}",
        "The file starts with " + KEY_START + "as they all do.",
        f"cache key: {HEX}, key: {HEX[:40]}, Idempotency-Key: {UUID}, API_KEY_ID={noise(20)}",
        f"public key: {noise(44)}, nextPageToken={noise(30)}, the token: 0x{HEX[:40]}",
        "API_KEY=<your key>, token: $GITHUB_TOKEN, secret = process.env.APP_SECRET_2024",
        "API key: see-the-vault-under-2026-keys, max_token: 128000, key: claude-sonnet-4-5-2025",
        "The password: rotated. Key: ~/.ssh/id_ed25519. PWD=/home/u1/work2",
        "sql://user:password123@localhost/test, sql://postgres:postgres@db:5432/x",
        "mysql -u app -p shop && mkdir -pv out; docker run --name mysql -p3306:3306 mysql:8",
        'curl -u "$USER:$PASS" host; curl -u me:<password> host; date -u +%H:%M; sort -u a:b',
        "sshpass -e ssh -p 2222 host, mysql --password=$DB_PASSWORD, DB_PASSWORD= is empty",
        f"ssh-keygen -N '' -f id; {HEX[:32]}.min.js and {HEX[:32]}.SessionContainer",
        "Pass the --password option, or use `--password` with the --no-password flag.",
        f"auth: oauth2-device-flow, token_id: {noise(20)}, token = read_token_from_vault2(path)",
        "Authorization: Basic authentication, password = getpass(prompt1), author: jane1990doe",
        "amqp://app:LocalOnlyWord@127.0.0.1:5672 and https://me:mypassword@git.internal/x",
    ],
)
def test_hashes_ids_and_prose_pass(text):
    assert (find_secrets(text), mask_secrets(text)) == ([], text)


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ("export WEATHER_API_KEY={}", HEX[:32]),
        ("- **API Key:** `{}`.", "zz_" + noise(30)),
        ('{{"clientSecret": "{}", "id": 4}}', noise(24)),
        ("DEPLOY_TOKEN='{}'", UUID),
        ("The key below: API key (staging): {}", noise(32)),
        ("密码：{}。", noise(12)),
        ("Server=db;User Id=app;Password={};", "QuietMarbleFox"),
        ("sql://orders:{}@db.internal/orders", "QuietMarbleFox"),
        ("authorization: bearer {}", noise(40)),
    ],
)
def test_a_value_under_a_credentials_name_is_sure(frame, value):
    text = frame.format(value)
    assert [text[start:end] for _, start, end in find_secrets(text)] == [value]
    assert mask_secrets(mask_secrets(text)) == mask_secrets(text) != text


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ("token: {}", noise(24)),
        ("The API key is {}.", HEX[:32]),
        ("| Token | {} |", noise(24)),
        ("- **API key for the shop:** `{}`", HEX[:32]),
        ("The token of the webhook is {}.", noise(24)),
        ("Password for staging: {}", noise(16)),
        ("- **Key**: `{}`", HEX),
        ("run it with --token {}", noise(24)),
        ("https://host/feed?key={}&page=2", noise(24)),
        ("Password: {}", "Summer2024!"),
        ("- SSH: root / {}", "Summer2024!"),
        ("- Shop credentials changed: ada@shop.dev / {}", "Summer2024!"),
        ("服务器 密码 {} 已改", "8642097k"),
        ("**Логин:** `admin` / `{}`", noise(12)),
        ("账号: 13800001111 / {}", "tiger8888"),
        ("Made an app password (`{}`) for mail.", "wxyz qrst uvab mnop"),
        ("Mail works with app password `{}` now.", "wxyzqrstuvabmnop"),
        ("- Password: {}", "wxyzqrstuvabmnop"),
        ("The password stays at {}", "Winter8642$"),
        ("- Router pw: {}", "Winter8642"),
        ("- Router login: admin / {}", "Tiger"),
        ("Token: {}", f"{noise(18)}:{noise(30)}"),
        ("SHOP_SECRET={}", "harbour-secret-77-winter"),
        ("sql://app:{}@localhost/x", noise(16)),
        ("SHOP_TOKEN ?= {}", noise(24)),
        ("shop_token: str = '{}'", noise(24)),
        ("<shopToken>\n  {}\n</shopToken>", noise(24)),
        ('setenv("SHOP_TOKEN", "{}")', noise(24)),
        ("shop_token: {}", "wkzhqpdn4vbxrmtlcy"),
        ("shop_token: {}", f"test_{HEX}"),
        ("shop_token: {}", f"ab=c:{noise(20)}|{noise(9)}"),
        ('"credentials": "{}"', HEX),
        ("Authorization: Basic {}", "bWU6bWFyYmxlcw=="),
        ("Cookie: {}; theme=dark", f"sid={noise(26)}"),
        ("password: {}", "a&b(4)*Marble"),
    ],
)
def test_a_likely_one_is_masked_and_not_refused(frame, value):
    text = frame.format(value)
    assert find_secrets(text) == []
    assert re.sub(r"\[masked [\w ]+\]", "{}", mask_secrets(text)) == frame


@pytest.mark.parametrize("password", ["marbles", "Qu1et&M@rble$9"])
@pytest.mark.parametrize(
    "frame",
    [
        "why does curl -u admin:{} https://shop.test fail?",
        "curl -H 'Accept: a; b' \\\n  -sSu 'me@shop.test:{}' https://shop.test",
        "`curl --proxy-user=me:{}`",
        "mysqldump -h db -uroot -p{} shop | gzip",
        'mysql -p"{}" shop',
        "sshpass -p '{}' ssh -p 2222 host",
        "docker login -u me -p {} registry.test",
        "redis-cli -h db -a {} ping",
        "ssh-keygen -t ed25519 -N {} -f id",
        "smbclient //nas/a -U me%{}",
        "deploy --db-password {} --force",
        "deploy --password={}",
        "PGPASSWORD={} psql shop",
        "echo '{}' | sudo -S reboot",
        "openssl enc -pass pass:{} -in a",
        "CREATE USER app IDENTIFIED BY '{}';",
    ],
)
def test_a_password_on_a_command_line_is_masked_once(frame, password):
    masked = mask_secrets(frame.format(password))
    assert masked == mask_secrets(masked) == frame.format("[masked password]")


@pytest.mark.parametrize("piece", ["curl -u ", "mysql '", "token=", "--password", "echo | ", "sk."])
def test_masking_near_misses_finishes(piece):
    text = piece * (300_000 // len(piece))
    assert mask_secrets(f"{text}\n\nsshpass -p marbles").endswith("-p [masked password]")


@pytest.mark.parametrize("before", [65_530, 65_536, 131_070])
def test_a_name_is_found_however_far_into_a_text(before):
    value = noise(24)
    assert value not in mask_secrets(f"{'İ' * (before - 1)} password: {value}")


def test_a_slash_or_a_bracket_in_prose_is_no_password():
    text = "Login: Google / GitHub. The password (`DB_PASSWORD`) is in the vault, read / write2."
    assert mask_secrets(text) == text


def test_a_long_word_after_a_login_or_a_password_is_none():
    text = f"Password: authentication failed. Login: me / {'a' * 200_000}"
    assert mask_secrets(text) == text


@pytest.mark.parametrize("margin", ["{:6}\t", "{}→", "{}: ", "> ", "+", "# "])
def test_a_private_key_is_found_behind_a_margin(margin):
    rows = TOKENS[-1][1].split("\n")
    text = "\n".join(margin.format(number) + row for number, row in enumerate(rows, 8))
    assert mask_secrets(text) == margin.format(8) + "[masked private key]"


@pytest.mark.parametrize("piece", ["sk-", "eyJ-", "a://b:c", "xoxb-", "1", " ", "key=", KEY_START])
def test_near_misses_at_the_entry_limit_finish(piece):
    """A pattern that went back over the text for each near miss would not finish a megabyte."""
    assert find_secrets("@ .eyJ :AA " + KEY_START + "." + piece * (10**6 // len(piece))) == []


def test_a_password_that_a_sentence_states_is_masked():
    assert mask_secrets("the wifi password is hunter22").endswith("is [masked password]")
    assert "masked" not in mask_secrets("The password is changing soon.")
