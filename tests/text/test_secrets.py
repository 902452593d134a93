import pytest

from lume_git.text.secrets import find_secrets, mask_secrets, may_hold_password


def noise(size):
    return ("q7Zt3KmB9wLp2Vn8" * 20)[:size]


KEY_START = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n"
KEY_END = "\n-----END OPENSSH " + "PRIVATE KEY-----"
TOKENS = [
    ("Anthropic key", "sk-ant-" + "api03-" + noise(40) + "_-" + noise(51) + "AA"),
    ("OpenAI key", "sk-" + "proj-" + noise(120)),
    ("OpenAI key", "sk-" + noise(48)),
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
    ("signed web token", f"eyJ{noise(33)}.eyJ{noise(70)}.{noise(43)}"),
    ("private key", KEY_START + f"{noise(70)}\n{noise(70)}\n{noise(7)}=" + KEY_END),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_a_token_is_masked_whole_wherever_it_stands(kind, token):
    for frame in ("{}", "KEY={} and", 'a "{}".', "密钥是{}。", "line\\n{}\n"):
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
        "The file starts with " + KEY_START + "as they all do.",
    ],
)
def test_hashes_ids_and_prose_pass(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize("piece", ["sk-", "eyJ-", "a://b:c", "xoxb-", "1", " ", KEY_START])
def test_near_misses_at_the_entry_limit_finish(piece):
    """A pattern that went back over the text for each near miss would not finish a megabyte."""
    assert find_secrets("@ .eyJ :AA " + KEY_START + "." + piece * (10**6 // len(piece))) == []


def test_the_loose_test_for_removed_text():
    assert may_hold_password("the wifi password is hunter22")
    assert not may_hold_password("We moved the export to the replica.")
