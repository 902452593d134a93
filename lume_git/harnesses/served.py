"""The harnesses that lume has hooks for. To add one, write its module and list it here."""

from lume_git.harnesses import claude_code, codex, openclaw

HARNESSES = {one.name: one for one in (claude_code.HARNESS, codex.HARNESS, openclaw.HARNESS)}
