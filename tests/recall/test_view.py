import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from scratch import TOKEN


@pytest.fixture
def browse(tmp_path):
    """What headless Chromium makes of a page at an address, without the page's data and code."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")

    def dom(page, address):
        command = [
            *(chromium, "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run"),
            *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(f"--user-data-dir={tmp_path}/profile", "--dump-dom", f"file://{page}#{address}"),
        ]
        html = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
        return re.sub(r"(?s)<(script|style)\b.*?</\1>", "", html)

    return dom


@pytest.fixture
def listener():
    """A server on loopback that notes what it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_page_leads_from_a_year_to_raw_entries(repo, memory, browse, listener):
    url = f"http://127.0.0.1:{listener.server_port}"
    body = (
        f"**Bold**, {TOKEN}\n\n</script><script>document.title='owned'</script>\n\n"
        f'<img src="{url}/a"> ![b]({url}/b) [c](javascript:alert(1)) $data'
    )
    memory.entry("2026-04-08", "<b>Title</b>", body)
    memory.summary("2026-04-08", "Before the late entry.")
    memory.entry("2026-04-08 20:00", "Late", "More.")
    memory.summary("2026-04-09", "Quiet day.", quiet="1")
    memory.summary("2026-04-10", "Unrecorded day.", unrecorded="1")
    memory.summary("2026-W15", "The week in brief.")
    page = repo.lume("view", "--json").json["path"]

    year = browse(page, "2026")
    assert year.count('title="2026-') == 365 and 'href="#2026-04"' in year
    assert re.search(r'class="cell level-4 stale" href="#2026-04-08"', year)
    assert re.search(r'class="cell level-0 quiet" href="#2026-04-09"', year)
    assert 'unrecorded" href="#2026-04-10" title="2026-04-10, 0 entries, unrecorded"' in year
    week = browse(page, "2026-W15").partition("<main>")[2]
    assert "The week in brief." in week and 'href="#2026-04-08"' in week
    day = browse(page, "2026-04-08")
    assert "<strong>Bold</strong>" in day and "&lt;b&gt;Title&lt;/b&gt;" in day
    assert "&lt;/script&gt;&lt;script&gt;" in day and "<title>owned" not in day
    assert "<img" not in day and 'href="javascript' not in day and TOKEN not in day
    assert 'href="#2026-W15"' in day and listener.asked == []


def test_losses_and_waivers_are_shown(repo, browse):
    first = repo.write("Lost one", at="2026-04-09T10:00")
    second = repo.write("Let go", at="2026-04-10T10:00")
    repo.commit({first["path"]: None}, verify=False)
    (repo / second["path"]).unlink()
    repo.git("add", "-A")
    repo.lume("allow", "--reason", "It was <private>")
    repo.commit()
    page = repo.lume("view").out.strip()
    assert repo.is_clean()
    history = browse(page, "history")
    assert "Lost one" in history and "restore --history" in history and "Losses (1)" in history
    assert "waived" in history and "It was &lt;private&gt;" in history
    assert re.search(r'lost chosen" href="#2026-04-09"', browse(page, "2026-04-09"))


def test_only_its_own_page_is_overwritten(either):
    either.put("MEMORY.md", "Mine.\n")
    assert "did not write it" in either.lume("view", "-o", "MEMORY.md", status=1).err
    assert either.read("MEMORY.md") == "Mine.\n"
    for _ in range(2):
        either.lume("view", "-o", "out/page.html", "--no-history")
    assert "Mine." in either.read("out/page.html")
