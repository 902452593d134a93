"""The page says what `show`, boot and `verify` say, for one project or for all."""

import pytest
from pages import Page
from scratch import TOKEN, eventually, set_clock
from selenium.webdriver import Keys
from snapshots import run_once

pytestmark = pytest.mark.browsers
RULE = "Always deploy the shop on Fridays."
SUMMARY = """<summary>
### Work
- The shop deploys on Fridays. [1]
- The till was mended. [2]
### Garden
- Beans were sown. [3]
</summary>"""
SEARCH = ("search/Fridays", "results")
TABLE = "| Item | Price |\n|---|--:|\n| Tea | 3 |"


@pytest.fixture
@run_once
def two_projects(repo):
    def write(title, body, project, *more):
        done = repo.lume("write", title, "-m", body, "--project", project, *more, "--json")
        return done.json["id"]

    set_clock("2026-04-08T09:00")
    old = write("Deploys", RULE, "shop")
    set_clock("2026-04-08T10:00")
    write("Till", f"The till was mended.\n\n- [ ] Order **paper** rolls\n\n{TABLE}", "Shop")
    set_clock("2026-04-08T11:00")
    write("Beans", "Beans were sown.\n\n- [ ] Water the beans", "garden")
    set_clock("2026-04-09T11:00")
    write("Peas", "The walrus ate the peas.", "garden")
    repo.lume("close-day", "2026-04-08", "--dry-run")
    repo.lume("close-day", "2026-04-08", "--reply", "-", stdin=SUMMARY)
    repo.lume("propose", RULE, "--project", "")
    repo.lume("approve", repo.lume("review", "--json").json["proposals"][0]["id"])
    walrus = "# Walrus\n\n" + "Nothing here.\n\n" * 80 + "A walrus may sleep in the kiln.\n"
    cards = {"memory/projects/garden.md": "# Garden\n", "memory/projects/shop.md": "# Shop\n"}
    repo.commit({**cards, "memory/topics/walrus.md": walrus})
    repo.lume("fact", "add", "The boiler is red.", "--project", "")
    repo.lume("fact", "add", "The boiler of the shed is green.", "--project", "garden")
    set_clock("2026-04-10T09:00")
    write("Deploys move", "Deploy the shop on **Mondays** only.", "shop", "--corrects", old)
    set_clock("2026-04-11T09:00")
    return repo


def opened(repo, browser):
    browser.get("about:blank")
    return Page(browser, repo.lume("view").out.strip())


def test_a_project_gets_its_own_and_what_holds_for_all(two_projects, browser):
    page = opened(two_projects, browser)
    assert page.texts("#project option") == ["All projects", "garden", "shop"]
    page.choose("shop")
    browser.execute_script("sessionStorage.clear()")  # As Chromium sometimes does.
    browser.refresh()
    page.shows("Till")
    boot = two_projects.lume("boot", "--project", "shop").out
    for words in ("Order", "Water the beans", "Mondays", "walrus ate"):
        assert (words in page.text()) == (words in ("Order", "Mondays"))
    assert "Order" in boot and "Mondays" in boot and "Water the beans" not in boot
    logged = two_projects.lume("log", "--project", "shop", "--json").json["entries"]
    assert page.find("footer").text.startswith(f"{len(logged)} entries on 2 days")
    assert page.find(".card li strong").text == "paper"

    page.go("2026-04-08", "The till was mended")
    assert "Beans" not in page.text() and "Garden" not in page.text()
    page.go("2026", "few entries")
    assert page.texts("a.day") == ["8", "10"]
    page.go("notes", "shop.md")
    assert "garden.md" not in page.text() and "MEMORY.md" in page.text()
    page.go("search/boiler", "is red")
    assert "green" not in page.text()


def test_a_correction_stands_beside_what_it_replaces_and_each_leads_to_the_other(
    two_projects, browser
):
    page = opened(two_projects, browser)
    for command in (["boot"], ["show", "MEMORY.md"]):
        assert "Corrected (2026-04-10, shop" in two_projects.lume(*command).out
    page.go("notes/MEMORY.md", RULE)
    assert page.find(".text li .correction strong").text == "Mondays"
    page.go("search/when do we deploy the shop?", "results")
    assert page.texts(".hit h3")[0].startswith("Deploys move")
    assert all("Corrected on" in hit for hit in page.texts(".hit") if RULE in hit)

    page.go("2026-04-08", "Summary by")
    items = page.texts(".summary li")
    assert ["Corrected on 2026-04-10" in item for item in items] == [True, False, False]
    shown = two_projects.lume("show", "2026-04-08", "--json").json["entries"]
    replaced = [one["title"] for one in shown if one["corrected_by"]]
    assert [one.split()[1].removesuffix("shop") for one in page.texts(".replaced h3")] == replaced
    page.click("Corrected on", "Friday 10 April")
    assert f"Replaces 2026-04-08: {RULE}" in page.find("article.chosen").text
    page.click("Replaces", "Wednesday 8 April")
    assert RULE in page.find("article.chosen").text


def test_text_that_repeats_corrected_words_is_marked_as_boot_marks_it(two_projects, browser):
    repo = two_projects
    set_clock("2026-04-09T12:00")
    repo.lume("write", "Standup", "-m", f"All were there. {RULE}", "--project", "Shop")
    repo.lume("write", "Shed", "-m", f"It leaks. {RULE}", "--project", "garden")
    repo.lume("fact", "add", RULE, "--project", "shop")
    set_clock("2026-04-11T09:00")
    assert RULE not in repo.lume("boot", "--project", "shop").out.replace(f"leaks. {RULE}", "")
    assert len(repo.lume("show", "2026-04-09", "--json").json["corrections"]) == 1
    page = opened(repo, browser)
    page.go("2026-04-09", "Standup")
    marked = [one.split()[1] for one in page.texts(".entry") if "Mondays" in one]
    assert marked == ["Standupshop"]
    page.go("facts", "No longer true")
    assert "Mondays" in page.texts("article")[-1]
    page.choose("shop")
    page.go("search/when do we deploy?", "results")
    assert page.texts(".hit h3")[0].startswith("Deploys move")
    assert all("Corrected on" in hit for hit in page.texts(".hit") if RULE in hit)


def test_a_correction_of_one_projects_words_leaves_common_text_to_the_others(two_projects, browser):
    set_clock("2026-04-09T12:00")
    two_projects.lume("fact", "add", RULE, "--project", "")
    set_clock("2026-04-11T09:00")
    page = opened(two_projects, browser)
    for project, is_corrected in (("shop", True), ("garden", False)):
        assert (RULE not in two_projects.lume("boot", "--project", project).out) == is_corrected
        page.choose(project)
        for address, words in (("notes/MEMORY.md", "Stored"), ("facts", "boiler"), SEARCH):
            page.go(address, words)
            assert RULE in page.text() and ("Corrected on" in page.text()) == is_corrected


def test_no_hit_shows_corrected_words_unmarked(two_projects, browser):
    repo, wrapped = two_projects, "- Backups are kept for a month, and\n  they go to Dublin.\n"
    repo.commit({"MEMORY.md": f"# Rules\n\n- Run the linter first.\n- {RULE}\n{wrapped}"})
    repo.lume("write", "Backups", "-m", "They go to Paris.", "--corrects", "MEMORY.md:5")
    assert RULE not in repo.found("linter")[0]
    page = opened(repo, browser)
    page.go("search/linter", "1 result")
    assert "Fridays" not in page.text() and "Dublin" not in page.text()
    page.go("search/Dublin", "go to Dublin")
    assert "Paris" in page.find(".hit .correction").text


def test_a_corrected_row_or_line_of_code_has_its_notice_beside_it(repo, browser):
    rows = "".join(f"| db{number} | 50 |\n" for number in range(60))
    path = "memory/topics/hosts.md"
    repo.commit({path: f"| Host | Port |\n|---|---|\n{rows}\nRun:\n\n```\nnpm run old\n```\n"})
    steps = "Deploy so:\n\n- stop the queue\n\n```sh\nmake deploy\n```"
    for line, words in ((3, "It listens on 6000."), (67, steps)):
        repo.lume("write", "Change", "-m", words, "--corrects", f"{path}:{line}")
    page = opened(repo, browser)
    page.go(f"notes/{path}", "db59")
    assert "6000" in page.texts("tbody tr")[1]
    assert "npm run old" in page.find("pre + .correction").text
    assert page.texts("pre + .correction :is(li, pre)") == ["stop the queue", "make deploy"]
    page.go("latest", "Replaces")
    page.click("Replaces", "db59")
    assert page.find(".chosen").text == "npm run old" and page.is_in_view(".chosen")


def test_search_finds_other_forms_of_a_word_and_signs(repo, browser):
    bodies = {"policies": "Our policy.", "moved": "We are moving.", "C++": "In C++.", "🚀": "Up🚀"}
    for number, body in enumerate([*bodies.values(), "Cats on the movie set."]):
        repo.write(f"Entry {number}", body)
    page = opened(repo, browser)
    for query, body in bodies.items():
        page.go(f"search/{query}", f"1 result for “{query}”")
        assert body in page.text()
    page.go("search/what happened today?", "Go to Saturday 11 April")


def test_a_reload_or_a_search_keeps_the_place(two_projects, browser):
    page = opened(two_projects, browser)
    page.go("notes/memory/topics/walrus.md", "Nothing here")
    browser.execute_script("scrollTo(0, 1500)")
    browser.refresh()
    assert eventually(lambda: browser.execute_script("return scrollY")) == 1500
    page.press("/", "boiler")
    page.shows("for “boiler”")
    assert "is red" in page.text()
    browser.back()
    page.shows("Nothing here")
    assert browser.execute_script("return scrollY") == 1500


def test_a_project_gets_no_line_of_a_summary_that_may_be_anothers(two_projects, browser):
    own = "## 2026-04-09 (Thursday)\n\nA walrus came by.\n"
    weekly = "memory/weekly-journals/2026-04-06.md"
    two_projects.commit({weekly: f"{two_projects.read(weekly)}\n{own}"})
    set_clock("2026-04-13T09:00")
    two_projects.lume("close")
    page = opened(two_projects, browser)
    page.go("2026-W15", "Promoted from")
    page.choose("garden")
    page.shows("is left out")
    assert "Water the beans" in page.text()
    assert not any(words in page.text() for words in ("paper", "Promoted from"))
    page.go("2026-04-09", "A walrus came by")
    assert "is left out" not in page.text()
    page.go("search/paper", "0 results")


def test_a_question_finds_the_best_match_and_back_returns_to_the_same_place(two_projects, browser):
    page = opened(two_projects, browser)
    page.go("search/Where can a walrus sleep tonight?", "results")
    assert page.texts(".hit h3")[0] == "memory/topics/walrus.md"
    page.click("walrus.md", "Nothing here")
    assert page.is_in_view(".match") and "kiln" in page.find(".match").text
    left = browser.execute_script("return scrollY")
    page.go("facts", "boiler")
    browser.back()
    page.shows("Nothing here")
    assert browser.execute_script("return scrollY") == left > 0

    for typed, shown in (("yesterday", "Friday 10 April"), ("2026-02-31", "no such date")):
        page.press("/", typed, Keys.ENTER)
        page.shows(shown)
    assert "March" not in page.text()


def test_back_opens_a_list_as_far_as_it_was(repo, browser):
    repo.write("Tasks", "\n".join(f"- [ ] Task number {n}" for n in range(12)))
    page = opened(repo, browser)
    page.find("button.more").click()
    page.go("facts", "None yet")
    browser.back()
    assert eventually(lambda: page.texts(".card li")) and len(page.texts(".card li")) == 10


def test_history_has_all_that_verify_reports(plain, browser):
    many = "## 09:00 — Long\n\n" + "".join(f"Line number {n}.\n" for n in range(450))
    other = {f"bot/memory/2026-04-0{n}.md": f"## 09:00 — Bot\n\nBot line {n}.\n" for n in (1, 2, 3)}
    own = {f"memory/2026-04-0{n}.md": f"## 09:00 — Own\n\nOwn line {n}.\n" for n in (2, 3, 4, 5)}
    plain.commit({"memory/2026-04-01.md": many, **own, **other})
    plain.commit({"memory/2026-04-01.md": None, "bot/memory/2026-04-01.md": "## 10:00 — New\n"})
    plain.lume("init", "--root", "memory", "--timezone", "UTC")
    plain.commit({"memory/topics/ci.md": f"The token is {TOKEN}\n"}, verify=False)
    findings = plain.lume("verify", "--json", status=1).json["findings"]
    page = opened(plain, browser)
    page.go("history", "Checked")
    assert len(page.texts(".loss, .fault")) == len(findings) == 3
    text = browser.execute_script("return document.querySelector('main').textContent")
    assert all(words in text for words in ("Line number 449.", "Bot line 1.", "a credential"))
    assert TOKEN not in text


def test_queued_proposals_count_tables_align_and_tab_reaches_weeks(two_projects, browser):
    for number in range(12):
        two_projects.lume("propose", f"Always feed animal {number} first.", "--project", "")
    page = opened(two_projects, browser)
    assert "12 proposals wait" in page.text()
    page.go("proposals", "2 more are queued")
    page.go("2026-04-08", "Price")
    assert page.find("td:last-child").value_of_css_property("text-align") == "right"
    page.go("2026", "few entries")
    reached = []
    for _ in range(3):
        page.press(Keys.TAB)
        reached.append(browser.switch_to.active_element.text)
    assert {"April 2026", "W15"} <= set(reached)


def test_it_needs_nothing_that_browsers_of_2021_lack(two_projects, browser):
    methods = ("at", "findLast", "toReversed", "toSorted")
    gone = "".join(f"delete Array.prototype.{name};" for name in methods)
    script = browser.script.pin(f"() => {{ {gone} delete Map.groupBy; delete Object.groupBy; }}")
    try:
        page = opened(two_projects, browser)
        assert browser.execute_script("return typeof window.Map.groupBy") == "undefined"
        views = {"2026": "few", "2026-04-08": "Till", "notes": "shop.md", "search/till": "mended"}
        for address, words in views.items():
            page.go(address, words)
    finally:
        browser.script.unpin(script)
    assert not any(new in browser.page_source for new in ("light-dark(", "color-mix(", "(?<!"))
