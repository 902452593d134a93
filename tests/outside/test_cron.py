"""The schedule under a real cron daemon, which sees only a spool and a home of its own."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from scratch import Scratch, eventually

pytestmark = pytest.mark.ci
PROGRAMS = f"{Path(__file__).parents[2]}/.tools/cron/usr"
# In new namespaces, the mounts are private, and the daemon's jobs end with it.
PRIVATE = ("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
SCRIPT = """
set -e
for folder in /run /var/spool /etc/cron.d; do [ ! -d $folder ] || mount -t tmpfs none $folder; done
[ ! -e /etc/crontab ] || mount --bind /dev/null /etc/crontab
mkdir -p /var/spool/cron/crontabs
echo "root:x:0:0:root:$HOME:/bin/sh" >"$HOME/passwd"
mount --bind "$HOME/passwd" /etc/passwd
git lume schedule --install --system cron --sync-every 1 --sync-only
exec cron -f
"""


def test_cron_runs_the_sync(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{PROGRAMS}/sbin:{PROGRAMS}/bin:{os.environ['PATH']}")
    if not shutil.which("cron"):
        pytest.skip("this test needs Debian's cron; .ci/run unpacks it")
    if os.geteuid() or repo.run(*PRIVATE, "true", status=None).status:
        pytest.skip("this user may not make namespaces")
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    repo.lume("init", "--remote", hub.path)
    repo.write("Ferry")
    with subprocess.Popen([*PRIVATE, "sh", "-c", SCRIPT], cwd=repo.path) as daemon:
        try:
            eventually(lambda: daemon.poll() is not None or "Ferry" in hub.committed_text())
        finally:
            daemon.send_signal(signal.SIGKILL)
    assert "Ferry" in hub.committed_text()
