"""The credentials that can be told by their shape alone, mostly by a provider's own prefix."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

PLACEHOLDER = r"EXAMPLE|[xX*.]{8}|(?i:your[_-]|redacted|placeholder)"
# Between a key's lines: a line end, perhaps as `\n`, and the margin of a quote, a diff or `cat -n`.
_GAP = r"(?:\s|\\[nrt]|[>+#|→\"',:-]|\d{1,6}(?=[\s:|→-]|\\t))++"
_KEY_BLOCK = (
    rf"-----BEGIN [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----{_GAP}"
    rf"(?:[A-Z][\w-]{{2,20}}: .{{0,100}}{_GAP}){{0,4}}[A-Za-z0-9+/=]{{20,}}"
    rf"(?:{_GAP}[A-Za-z0-9+/=]{{20,}})*"
    r"(?:[^\0]{0,80}?-----END [A-Z0-9 ]{0,40}-----)?"
)

# Ahead lie a capital, a small letter and a digit in one long run, as no name of a package has.
_MIXED = r"(?=[\w.-]{0,24}?(?=[a-z\d]{0,15}[A-Z])(?=[A-Z\d]{0,15}[a-z])(?=\w{0,15}\d)[^\W_]{16})"
# Many keys go on after a dot. A sentence's next word or a file's ending has no digit or capital.
_DOTTED = r"(?:\.(?:[\w-]{1,8}\.){0,2}(?=[\w-][a-z_-]{0,40}[A-Z\d])[\w-]{8,}+)*+"

# Kind, the literals of which one must be present, and the pattern. Searching for a literal is
# far cheaper than compiling a pattern, and nearly all text holds none of them.
_TABLE = (
    ("private key", ("PRIVATE KEY",), _KEY_BLOCK),
    ("Anthropic key", ("sk-ant-",), r"sk-ant-[\w-]{24,}"),
    ("OpenAI key", ("sk-",), r"sk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{32,})"),
    ("OpenRouter key", ("sk-or-v1-",), r"sk-or-v1-[\w-]{32,}"),
    ("API key", ("sk-cp-", "sk-api-", "sk-kimi-"), r"sk-(?:cp|api|kimi)-[\w-]{32,}"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", ("github_pat_",), r"github_pat_\w{40,}"),
    (
        "GitLab token",
        ("glpat-", "glrt-", "gldt-", "glptt-", "gloas-", "glagent-"),
        r"gl(?:pat|rt|dt|ptt|oas|agent)-[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
    ),
    ("AWS access key", ("AKIA", "ASIA", "ABIA"), r"(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}\b"),
    (
        "AWS secret key",
        ("secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey"),
        r"(?i:secret_?access_?key)[\"']? ?[=:] ?[\"']?(?P<secret>[A-Za-z0-9/+]{40})",
    ),
    ("Google key", ("AIza",), r"AIza[\w-]{35}"),
    ("Google OAuth secret", ("GOCSPX-", "ya29."), r"(?:GOCSPX-[\w-]{28}|ya29\.(?:c\.)?[\w-]{40,})"),
    ("Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-\d[\w-]{20,}"),
    ("Slack webhook", ("hooks.slack.",), r"hooks\.slack\.com/[a-z]{8,9}/[\w/+]{43,}"),
    ("Teams webhook", ("/webhookb2/",), r"webhook\.office\.com/webhookb2/[\w@/-]{100,}"),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{60,}"),
    ("Stripe key", ("k_live_", "whsec_"), r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{20,}"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{36}"),
    ("PyPI token", ("pypi-AgE",), r"pypi-AgE[\w-]{50,}"),
    ("Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{34,}"),
    ("Groq or xAI key", ("gsk_", "xai-"), r"(?:gsk_|xai-)[A-Za-z0-9]{48,}"),
    ("SendGrid key", ("SG.",), r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("DigitalOcean token", ("dop_v1_", "doo_v1_", "dor_v1_"), r"do[opr]_v1_[a-f0-9]{64}"),
    ("Telegram bot token", (":AA",), r"(?:bot)?\d{8,10}:AA[\w-]{33}"),
    ("age key", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("signed web token", (".eyJ",), r"eyJ[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
    ("signed web token", ("ZXlK",), r"ZXlK[\w+/-]{80,}=*"),  # Encoded once more.
    ("Airtable token", ("pat",), r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}"),
    ("Z.ai key", (".",), rf"[a-f0-9]{{32}}\.{_MIXED}[A-Za-z0-9]{{16}}\b"),
    ("Discord bot token", (".G",), r"[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,}"),
    ("Facebook token", ("EAA",), r"EAA[A-Z](?=\w{0,200}Z[ABCD])[^\W_]{100,999}+(?![+/=\w])"),
    ("Fly.io token", ("fo1_", "fm1", "fm2_"), r"(?:fo1_[\w-]{43}|fm(?:1[ar]|2)_[\w+/]{100,}=*)"),
    ("PlanetScale token", ("pscale_",), r"pscale_(?:pw|tkn|oauth)_[\w=.-]{32,}"),
    ("Sourcegraph token", ("sgp_",), r"sgp_(?:\w{5,16}_)?[a-fA-F0-9]{40}"),
    ("Terraform token", (".atlasv1.",), r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),
    ("Gemini key", ("AQ.",), r"AQ\.[\w-]{40,}"),
    ("Bedrock key", ("ABSK",), r"ABSK[A-Za-z0-9+/]{100,}=*"),
    ("Bedrock key", ("bedrock-api-key-",), r"bedrock-api-key-[A-Za-z0-9+/]{40,}=*"),
    ("Azure client secret", ("Q~",), r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    ("Azure storage key", ("AccountKey=",), r"AccountKey=(?P<secret>[A-Za-z0-9+/]{86}==)"),
    ("Vault token", ("hvs.", "hvb."), r"hv[sb]\.[\w-]{24,}"),
    ("Notion token", ("ntn_", "secret_"), r"(?:ntn_[A-Za-z0-9]{40,}|secret_[A-Za-z0-9]{43}\b)"),
    ("Linear key", ("lin_api_", "lin_oauth_"), r"lin_(?:api|oauth)_[A-Za-z0-9]{40,}"),
    ("Perplexity key", ("pplx-",), r"pplx-[A-Za-z0-9]{48,}"),
    ("Databricks token", ("dapi",), r"dapi[a-f0-9]{32}(?:-\d)?"),
    ("Shopify token", ("shpat_", "shpca_", "shppa_", "shpss_"), r"shp[a-z]{2}_[a-fA-F0-9]{32}"),
    ("Sentry token", ("sntry",), r"sntry[su]_[\w+/=]{60,}"),
    ("1Password token", ("ops_eyJ",), r"ops_eyJ[\w+/-]{200,}=*"),
    ("Atlassian token", ("ATATT3",), r"ATATT3[\w=-]{100,}"),
    ("Cloudflare token", ("cfut_", "cfat_", "cfk_"), r"cf(?:ut|at|k)_[A-Za-z0-9]{40,}"),
    ("Docker token", ("dckr_pat_",), r"dckr_pat_[\w-]{27,}"),
    ("Doppler token", ("dp.pt.", "dp.st."), r"dp\.[ps]t\.(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}"),
    ("Grafana token", ("glsa_", "glc_"), r"(?:glsa_\w{41}|glc_[A-Za-z0-9+/]{32,}=*)"),
    ("NVIDIA key", ("nvapi-",), r"nvapi-[\w-]{60,}"),
    ("Postman key", ("PMAK-",), r"PMAK-[a-f0-9]{24}-[a-f0-9]{34}"),
    ("Replicate token", ("r8_",), r"r8_[A-Za-z0-9]{37}"),
    ("Supabase key", ("sb_secret_", "sbp_"), r"(?:sb_secret_[\w-]{28,}|sbp_[a-f0-9]{40})"),
    ("Tailscale key", ("tskey-",), r"tskey-[a-z]+-\w{8,}-\w{20,}"),
    ("Tavily key", ("tvly-",), r"tvly-(?:dev-|prod-)?[A-Za-z0-9]{32,}"),
    ("API key", ("sk-", "sk_", "sk."), rf"sk[-_.](?!test_)(?=[\w.-]{{32}}){_MIXED}[\w-]++"),
    (
        "bearer token",
        ("Bearer ", "bearer "),
        r"(?i:authorization[\"']?[:=] ?[\"']?bearer) "
        r"(?P<secret>(?=[a-zA-Z_.-]{0,40}\d)[\w.~+/-]{32,}=*)",
    ),
)
_LITERALS = [literal for _, literals, _ in _TABLE for literal in literals]
# Each shape has a long word, of 20 or more visible ASCII characters. That word holds the literal,
# except in these kinds, where the literal goes before it.
_ANNOUNCED = ("private key", "AWS secret key", "bearer token")
_ANNOUNCING = [word for kind, literals, _ in _TABLE if kind in _ANNOUNCED for word in literals]
_VISIBLE_AS_X = bytes(ord("x" if 32 < byte < 127 else " ") for byte in range(256))
_LONG_WORD = re.compile(b"x" * 20 + b"x*")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def shaped_secrets(text: str) -> Iterator[Secret]:
    """In the table's order, so that of two shapes which fit, the narrower one comes first."""
    long_words = _long_words(text)
    if not long_words:
        return
    present = {*filter(long_words.__contains__, _LITERALS), *filter(text.__contains__, _ANNOUNCING)}
    if not present:
        return
    for kind, literals, pattern in _TABLE:
        if present.isdisjoint(literals):
            continue
        if not re.search(pattern, text, re.ASCII):  # Far quicker, with no look at what precedes it.
            continue
        for match in _compiled(pattern).finditer(text):
            group = "secret" if "secret" in match.re.groupindex else 0
            if kind == "private key" or not re.search(PLACEHOLDER, match[group]):
                yield Secret(kind, *match.span(group))


def _long_words(text: str) -> str:
    """Several times as quick as splitting the text, which `verify` would do to all of history."""
    data = text.encode(errors="surrogatepass")
    words = _LONG_WORD.finditer(data.translate(_VISIBLE_AS_X))
    return b" ".join([data[word.start() : word.end()] for word in words]).decode()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    start = "" if pattern is _KEY_BLOCK else r"(?:(?<![A-Za-z0-9])|(?<=\\n))"
    return re.compile(start + pattern + _DOTTED, re.ASCII)
