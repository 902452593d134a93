"""The page of `view`, as its owner uses it."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pages import Page
from scratch import TOKEN, set_clock
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

pytestmark = pytest.mark.browsers
TABLE = "|" + " Turnover of the quarter |" * 9 + "\n|" + "---|" * 9 + "\n|" + " 1,204,332 |" * 9
DAYS = {
    "2026-01-15": "## 09:00 — Café\n\nThe walrus is in `__init__`, __init__ and C:\\Users\\_me.\n",
    "2026-03-31": f"## 09:00 — Figures\n\n{TABLE}\n\nمرحبا `run(a, b)` بالعالم\n\nPlain again.\n",
    "2026-04-01": "## 09:00 — Long\n\n" + "A line.\n\n" * 80 + "## 10:00 — Links\n\n"
    "See 2026-01-15#09:00, [[garden]] and [the gate](topics/garden.md#the-gate), not [it](x.md).\n",
    "2026-04-02": f"## 09:00 — Ferry\n\nThe ferry leaves at noon.\nThe key is {TOKEN}.\n",
}


@pytest.fixture
def page(plain, screen):
    garden = (
        "# Garden\n\n" + "Beans.\n\n" * 60 + "## The gate\n\nIt sticks. [Up](../../MEMORY.md)\n"
    )
    files = {f"memory/{day}.md": text for day, text in DAYS.items()}
    plain.commit({**files, "memory/topics/garden.md": garden, "MEMORY.md": "- Be brief.\n"})
    plain.commit({"memory/2026-04-02.md": "## 11:00 — Other\n\nNew.\n"}, "Nightly backup")
    plain.lume("init", "--timezone", "UTC")
    plain.lume("close", "--backfill")
    old = plain.lume("write", "Port", "-m", "The port is 5432.", "--project", "shop", "--json").json
    set_clock("2026-04-11T15:00")
    body = "The walrus took the port, so it is 6543.\n\n- [ ] Tell Ann"
    plain.lume("write", "New port", "-m", body, "--project", "shop", "--corrects", old["id"])
    plain.lume("write", "Rule", "-m", "From now on, always run the linter before pushing.")
    plain.lume("fact", "add", "The boiler is serviced in autumn.")
    plain.lume("propose", "Always run the linter before pushing.")
    return Page(screen, plain.lume("view").out.strip())


def test_an_owner_reads_searches_and_follows_links(page):
    first = page.text()
    assert all(words in first for words in ("it is 6543", "☐ Tell Ann", "been lost", "1 proposal"))
    assert first.index("Corrected on") < first.rindex("The port is 5432.")

    page.press("/", "WALRUS")
    page.shows("results for “WALRUS”")  # Slow typing shows a search for its first letters.
    assert "walrus is in" in page.text()
    page.choose("shop")
    page.shows("1 result")
    assert "walrus is in" not in page.text()
    page.choose("All projects")
    page.go("search/cafe", "Café")

    for tab, words in (("Facts", "boiler"), ("Proposals", "+- "), ("Notes", "garden.md")):
        page.click(tab, words)
    page.click("History", "The ferry leaves at noon.")
    assert "Nightly backup" in page.text() and "[masked GitHub token]" in page.text()
    for address in ("history", "2026-W14", "2026"):
        page.go(address, "")
        assert page.fits() and not {"inherited", "extractive", "waived"} & set(page.text().split())

    page.go("2026-04-01", "Links")
    assert page.browser.find_elements(By.LINK_TEXT, "it") == []
    page.click("2026-01-15#09:00", "15 January 2026")
    assert page.is_in_view("article.chosen")
    page.go("2026-04-01", "Links")
    page.click("the gate", "It sticks.")
    assert page.is_in_view("h2.chosen")
    page.click("Up", "Be brief.")
    assert page.is_in_view("h1")
    for month in ("March", "April"):
        page.go("2026-W14", "Week of 30 March")
        page.click(f"{month} 2026", month)
        page.shows("Week of 30 March")


def test_the_keyboard_and_the_calendar_reach_any_day_and_text_stays_readable(page):
    page.press("/", "2026-01-15", Keys.ENTER)
    page.shows("Thursday 15 January")
    page.find(".entry button").click()
    assert "`__init__`, __init__ and C:\\Users\\_me" in page.find(".entry").text
    page.find("#next").send_keys(Keys.ENTER)
    page.shows("31 March")
    assert page.browser.switch_to.active_element.get_attribute("id") == "next"

    assert page.fits() and page.find(".entry td").size["height"] < 40
    directions = [
        one.value_of_css_property("direction")
        for one in page.browser.find_elements(By.CSS_SELECTOR, ".entry .text :is(p, code)")
    ]
    assert directions == ["rtl", "ltr", "ltr"]
    page.press(Keys.ARROW_RIGHT)
    page.shows("1 April")

    page.click("Calendar", "few entries")
    assert page.find(".months h2").text == "April 2026" and page.find("a.day").size["width"] >= 28
    page.press(Keys.TAB, Keys.ARROW_LEFT, Keys.ENTER)
    page.shows("Tuesday 31 March")


def test_stored_html_stays_text_and_asks_nothing_of_the_network(repo, browser):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    asked = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        body = "**Bold** </script><script>document.title='owned'</script>\n\n"
        repo.write(
            "<b>Title</b>", f'{body}<img src="{url}/a"> ![b]({url}/b) [c](javascript:a) $late'
        )
        page = Page(browser, repo.lume("view").out.strip())
        server.shutdown()
    assert page.find("strong").text == "Bold" and "<b>Title</b>" in page.text()
    assert "</script><script>" in page.text() and "owned" not in browser.title
    assert browser.find_elements(By.CSS_SELECTOR, "img, [href^=javascript]") == [] == asked


def test_ids_paths_and_web_addresses_are_links(repo, browser):
    repo.commit({"memory/topics/garden.md": "# Garden\n\n## Gate\n\nIt sticks.\n"})
    old = repo.lume("write", "Port", "-m", "The port is 5432.", "--json").json["id"]
    set_clock("2026-04-12T09:00")
    url, cited = "http://127.0.0.1/2026-04-11/a_(b)?c=1", "memory/topics/garden.md:3"
    repo.write("Links", f"See {old}, `{cited}` (or {url}). Not 0123456789ab or x.md.")
    page = Page(browser, repo.lume("view").out.strip())
    links = browser.find_elements(By.CSS_SELECTOR, ".text a")
    assert [one.text for one in links] == [old, cited, url]
    assert links[2].get_attribute("href") == url
    page.click(cited, "It sticks.")
    page.go("2026-04-12", "Links")
    page.click(old, "Saturday 11 April")
    assert "5432" in page.find("article.chosen").text


def test_a_tab_opens_at_its_top_and_a_project_with_only_facts_is_listed(repo, screen):
    for number in range(10):
        repo.lume("fact", "add", f"Boiler {number} is red.", "--project", "house")
    screen.get("about:blank")  # Firefox may not wait for an address with a #, and show the last.
    page = Page(screen, repo.lume("view").out.strip() + "#facts")
    page.shows("Boiler 9")
    page.click("Facts", "Boiler 9")
    assert page.is_in_view("#query") and "house" in page.find("#project").text


def test_back_returns_to_the_place_in_a_tab_that_was_clicked_while_open(repo, screen):
    for number in range(12):
        repo.write(f"Boiler {number}", "It is red.\n\n" * 5)
    page = Page(screen, repo.lume("view").out.strip())
    for _ in range(2):
        page.click("Latest", "It is red.")
    screen.execute_script("scrollTo(0, 300)")
    page.go("facts", "None yet")
    screen.back()
    page.shows("It is red.")
    assert screen.execute_script("return scrollY") == 300
