import os
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

INHERITED = ("ANTHROPIC_", "CLAUDE", "LUME_", "GIT_", "CODEX_", "GEMINI_", "XDG_", "PRE_COMMIT")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets its own HOME and git config, and none of the machine's credentials."""
    for name in list(os.environ):
        if name.startswith(INHERITED) or name == "PYTHONDONTWRITEBYTECODE":
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    return home
