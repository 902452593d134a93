"""A lost line that may hold a password is neither published again nor let go."""

import pytest
from scratch import SHARDS, TOKEN, Scratch, converge
from snapshots import run_once

from lume_git.journal.withheld import Withheld

pytestmark = pytest.mark.long
PASSWORD = "The wifi password is Tr0ub4dor99"


@pytest.fixture
@run_once
def clones(any_pair, tmp_path):
    """Two clones, and the shard or day file in which both have an entry with the password."""
    a, b = any_pair
    a.write("Office", f"We moved upstairs.\n{PASSWORD}\nThe lift is slow.")
    converge(a, b)
    return a, b, a.lume("show", "today", "--json").json["entries"][0]["path"]


def held(clone):
    return "".join(file.read_text() for file in clone.path.glob(".git/lume/held/*"))


def lose_on_the_host(tmp_path, files):
    server = Scratch(tmp_path / "server.git")
    server.lume("uninstall")
    web = server.clone(tmp_path / "web")
    web.commit(files)
    web.git("push", "-q")
    server.lume("init")
    return web.head()


@pytest.mark.parametrize("where", ["host", "clone"])
def test_it_waits_on_the_machine_and_the_lines_around_it_come_back(clones, tmp_path, where):
    a, b, path = clones
    if where == "host":
        loser = lose_on_the_host(tmp_path, {path: None})
    else:
        a.commit({path: None}, verify=False)
        loser = a.head()
    a.write("Later", session="two")
    assert f"restore --history {loser[:12]} --sensitive" in a.lume("sync").err
    b.lume("sync")
    published = b.committed_text()
    assert [published.count(w) for w in ("upstairs", "The lift", "— Later", PASSWORD)] == [
        1,
        1,
        1,
        0,
    ]
    assert not (a / "memory/waivers.jsonl").exists()
    assert held(a) == held(b) == f"{PASSWORD}\n"
    for command in ("status", "boot", "doctor", "verify"):
        said = a.lume(command, status=int(command in ("doctor", "verify"))).said
        assert f"allow {loser[:12]}" in said and "Tr0ub4dor99" not in said


@pytest.mark.parametrize("is_wanted", [True, False])
def test_a_persons_decision_reaches_every_clone(clones, tmp_path, is_wanted):
    a, b, path = clones
    loser = lose_on_the_host(tmp_path, {path: None})
    a.lume("sync")
    b.lume("sync")
    decision = ("restore", "--history", loser, "--sensitive")
    decision = decision if is_wanted else ("allow", loser, "--reason", "it is a password")
    a.lume(*decision, env={"CLAUDECODE": "1"}, status=1)
    a.lume(*decision)
    converge(a, b)
    assert held(a) == held(b) == ""
    shown = b.lume("show", "today", "--json").json["entries"]
    assert [len(entry["body"].splitlines()) for entry in shown] == [2 + is_wanted]
    assert (PASSWORD in b.committed_text()) == is_wanted


def test_a_plain_pull_does_not_publish_it_again(clones, tmp_path):
    a, _, path = clones
    server = Scratch(tmp_path / "server.git")
    server.lume("uninstall")
    web = server.clone(tmp_path / "web")
    web.commit({path: web.read(path).replace(f"{PASSWORD}\n", "")})
    web.git("push", "-q")
    a.append(path, "\n## 14:05 — Later\n\nBy hand.\n")
    a.commit()
    a.git("pull", "--no-rebase", "--no-edit", status=None)
    a.lume("sync")
    assert PASSWORD not in server.committed_text() and "By hand." in server.committed_text()


@pytest.mark.parametrize("way", ["line", "file", "masked", "allowed", "note"])
def test_one_that_was_never_pushed_does_not_reach_the_remotes_history(any_pair, tmp_path, way):
    a, b = any_pair
    b.write("Elsewhere", session="two")
    b.lume("sync")
    text = f"## 09:00 — Office\n\nWe moved upstairs.\n{PASSWORD}\nThe lift is slow.\n"
    a.write("Office", "Tea")
    path = a.lume("show", "today", "--json").json["entries"][0]["path"]
    path = "memory/topics/office.md" if way == "note" else path
    a.commit({path: text if way == "note" else f"{a.read(path)}\n{text}"})
    secret = "Tr0ub4dor99" if way == "masked" else f"{PASSWORD}\n"
    a.put(path, "" if way == "file" else a.read(path).replace(secret, ""))
    if way == "allowed":
        a.git("add", "-A")
        a.lume("allow", "--reason", "a password")
    a.commit(verify=False)
    assert "squashed" in a.lume("sync").err
    b.lume("sync")
    assert "Tr0ub4dor99" not in b.git("log", "-p").out
    assert [b.committed_text().count(word) for word in ("upstairs", "The lift")] == [1, 1]
    if way in ("line", "file"):
        assert held(a) == f"{PASSWORD}\n" and "held/" in a.lume("status").out
    a.lume("verify")


@pytest.mark.parametrize("is_pushed", [True, False])
@pytest.mark.parametrize("command", ["sync", "restore"])
@pytest.mark.parametrize("cut", ["line", "file", "note"])
def test_an_uncommitted_cut_gets_it_back_only_if_it_was_pushed(any_pair, cut, command, is_pushed):
    (a, b), text = any_pair, f"We moved upstairs.\n{PASSWORD}\nThe lift is slow.\n"
    if cut == "note":
        a.commit({(path := "MEMORY.md"): text})
    else:
        path = a.write("Office", text)["path"]
    if is_pushed:
        a.git("push", "-q")
    a.put(path, a.read(path).replace(f"{PASSWORD}\n", "") if cut == "line" else "")
    assert ("did not come back" in a.lume(command).err) != is_pushed
    converge(a, b)
    assert [b.committed_text().count(word) for word in ("upstairs", "The lift")] == [1, 1]
    assert (PASSWORD in b.git("log", "-p").out) == (PASSWORD in b.committed_text()) == is_pushed
    assert held(a) == ("" if is_pushed else f"{PASSWORD}\n") and a.is_clean()


@pytest.mark.parametrize("how", ["disk", "restore", "commit", "reset"])
@pytest.mark.parametrize("named_in", ["the same day", "another day", "a note"])
def test_nor_does_an_entry_that_only_repeats_the_value(pair, named_in, how):
    (a, b), value = pair, PASSWORD.split()[-1]
    day, login = f"{SHARDS}/hand.md", f"## 09:00 — Login\n\nTried {value}.\nFine.\n"
    path = {
        "the same day": day,
        "another day": day.replace("04-11", "04-10"),
        "a note": "memory/topics/office.md",
    }[named_in]
    files = {path: f"## 08:00 — Office\n\nWe moved upstairs.\n{PASSWORD}\n\n"}
    files[day] = files.get(day, "") + login
    a.commit(files)
    if how == "reset":
        a.git("reset", "-q", "--hard", "HEAD^")
    else:
        for path, text in files.items():
            a.put(path, "".join(row for row in text.splitlines(True) if value not in row))
    if how == "commit":
        a.git("commit", "-qam", "Cut", "--no-verify")
    elif how == "restore":
        a.lume("restore", status=int(named_in == "a note"))
    converge(a, b)
    assert value not in b.git("log", "-p").out and b.committed_text().count("Fine.") == 1
    assert f"Tried {value}." in held(a)


def test_a_restore_that_leaves_such_a_journal_sets_aside_what_was_only_staged(pair):
    (a, b), value, note = pair, PASSWORD.split()[-1], "memory/topics/office.md"
    a.commit({note: f"We moved upstairs.\n{PASSWORD}\n"})
    path = a.write("Login", f"Tried {value}.\nFine.")["path"]
    cut = a.read(path).replace(f"Tried {value}.\n", "")
    a.put(path, f"{cut}\n## 14:06 — Lunch\n\nSoup.\n")
    a.git("add", path)
    a.put(path, cut)
    a.put(note, "We moved upstairs.\n")
    assert "set aside" in a.lume("restore", status=1).out
    converge(a, b)
    assert value not in b.git("log", "-p").out and "Soup." in held(a)


def test_nor_does_a_plain_pull(pair, tmp_path):
    (a, _), value = pair, PASSWORD.split()[-1]
    day, note = "memory/decisions.md", "memory/topics/office.md"
    text = f"## 09:00 — Login\n\nTried {value}.\nFine.\n"
    a.commit({day: text, note: f"We moved upstairs.\n{PASSWORD}\n"})
    a.lume("sync")
    lose_on_the_host(tmp_path, {day: text.replace(f"Tried {value}.\n", ""), note: None})
    a.commit({day: f"{text}\n## 10:00 — Lunch\n\nSoup.\n"})
    a.git("pull", "--no-rebase", "--no-edit", status=None)
    a.lume("sync")
    assert value not in a.committed_text() and "Soup." in a.committed(day)
    assert f"Tried {value}." in held(a)


@pytest.mark.parametrize("new", ["memory/topics/office.md", "memory/topics/work.md"])
def test_a_password_that_only_moves_holds_back_no_line(repo, new):
    value = PASSWORD.split()[-1]
    repo.commit({"memory/topics/office.md": f"{PASSWORD}\n"})
    path = repo.write("Login", f"Tried {value}.")["path"]
    repo.put("memory/topics/office.md", "")
    repo.put(new, f"- {PASSWORD}\n")
    repo.put(path, "")
    repo.lume("sync")
    assert f"Tried {value}." in repo.committed(path) and not held(repo)


def test_nor_does_a_restore_during_a_merge(pair):
    a, b = pair
    a.git("switch", "-qc", "side")
    a.commit({"memory/topics/lift.md": "The lift is slow.\n"})
    a.git("switch", "-q", "main")
    path = a.write("Office", f"We moved upstairs.\n{PASSWORD}")["path"]
    a.git("merge", "--no-commit", "side")
    a.put(path, "")
    a.git("add", path)
    assert "git lume allow" in a.lume("restore", status=1).said
    assert "upstairs" in a.read(path) and PASSWORD not in a.read(path)
    a.lume("allow", "--reason", "it is a password")
    a.git("commit", "-qm", "Merge")
    converge(a, b)
    assert PASSWORD not in b.git("log", "-p").out and "upstairs" in b.committed_text()


def test_nor_does_the_first_push_get_it_back(repo, tmp_path):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    path = repo.write("Office", f"We moved upstairs.\n{PASSWORD}")["path"]
    repo.put(path, repo.read(path).replace(PASSWORD, ""))
    repo.lume("sync")
    said = repo.lume("init", "--remote", hub.path, status=None).said
    assert "likely password" in said and not hub.git("for-each-ref").out


@pytest.mark.parametrize("is_wanted", [True, False])
def test_a_person_decides_on_a_cut_one_as_on_any_other(repo, is_wanted):
    path = repo.write("Office", f"We moved upstairs.\n{PASSWORD}")["path"]
    repo.put(path, "")
    repo.lume("restore")
    loser = repo.head()[:12]
    assert f"allow {loser}" in repo.lume("status").out
    decision = ("restore", "--history", loser, "--sensitive")
    repo.lume(*(decision if is_wanted else ("allow", loser, "--reason", "it is a password")))
    assert repo.read(path).count(PASSWORD) == is_wanted and not held(repo)
    repo.lume("verify")


def test_one_that_a_plain_push_has_published_comes_back(repo, tmp_path):
    repo.git("remote", "add", "origin", Scratch.create(tmp_path / "hub.git", "--bare").path)
    path = repo.write("Office", f"We moved upstairs.\n{PASSWORD}")["path"]
    repo.git("push", "origin", "main")
    repo.put(path, "")
    repo.lume("restore")
    assert PASSWORD in repo.read(path)


def test_redacting_its_entry_clears_the_held_line(repo):
    written = repo.write("Office", f"We moved upstairs.\n{PASSWORD}")
    repo.put(written["path"], repo.read(written["path"]).replace(PASSWORD, ""))
    assert "Nothing is lost" not in repo.lume("restore").said and PASSWORD in held(repo)
    repo.lume("redact", written["id"])
    assert PASSWORD not in held(repo)


def test_a_credential_that_was_allowed_comes_back_after_an_overwrite(pair):
    a, _ = pair
    a.put("MEMORY.md", text := f"- The canary is {TOKEN}\n- Ask first\n")
    a.git("add", "-A")
    a.lume("allow", "--reason", "a canary")
    a.commit()
    a.put("MEMORY.md", "")
    a.lume("sync")
    assert a.read("MEMORY.md") == text


def test_a_plain_push_passes_over_the_commits_from_before_init(tmp_path):
    top, hub = Scratch.create(tmp_path / "top"), Scratch.create(tmp_path / "hub.git", "--bare")
    top.commit({"memory/office.md": f"{PASSWORD}\n", "memory/2026-04-10.md": "Tea\n"})
    top.commit({"memory/office.md": "Ask Ann.\n"})
    top.lume("init")
    top.git("push", hub.path, "main")
    assert hub.head() == top.head()


def test_where_it_cannot_be_squashed_away_the_push_waits(any_pair, tmp_path):
    a, _ = any_pair
    a.commit({"memory/topics/office.md": f"{PASSWORD}\n", "tool.py": "pass\n"})
    a.commit({"memory/topics/office.md": "Ask Ann for it.\n"})
    assert "likely password" in a.lume("sync", "--all", status=None).said
    assert "tool.py" not in Scratch(tmp_path / "server.git").git("log", "-p").out
    a.lume("redact", "--text", "-", "--rewrite", stdin="Tr0ub4dor99")
    a.lume("sync", "--all")
    history = Scratch(tmp_path / "server.git").git("log", "-p").out
    assert "Ask Ann" in history and "Tr0ub4dor99" not in history


@pytest.mark.parametrize("branch", ["main", "side"])
@pytest.mark.parametrize("is_real", [True, False])
def test_a_plain_push_waits_too(pair, branch, is_real):
    a, _ = pair
    a.git("switch", "-qC", branch)
    a.commit({"memory/topics/office.md": f"{PASSWORD}\n", "tool.py": "pass\n"})
    adder = a.head()[:12]
    a.commit({"memory/topics/office.md": "Ask Ann for it.\n"})
    said = a.git("push", "origin", branch, status=1).said
    assert adder in said and "office.md:1" in said and "Tr0ub4dor99" not in said
    if is_real:
        a.lume("redact", "--text", "-", "--rewrite", stdin="Tr0ub4dor99")
    else:
        a.lume("allow", adder, "--no-secret", "--reason", "a joke")
    a.git("push", "origin", branch)
    history = a.git("log", "-p", "--remotes").out
    assert "Ask Ann" in history and ("Tr0ub4dor99" in history) != is_real


@pytest.mark.parametrize("way", ["commit", "merge"])
def test_it_is_found_although_the_memory_ends_up_like_the_remotes(any_pair, way):
    a, b = any_pair
    note = "memory/topics/office.md"
    a.commit({note: "Tea\n"})
    converge(a, b)
    b.commit({note: "Soup\n"})
    b.lume("sync")
    a.commit({note: f"Tea\n{PASSWORD}\n"})
    if way == "merge":
        a.git("pull", "--no-rebase", "--no-edit", "-Xtheirs")
    else:
        a.commit({note: "Tea\n"})
    converge(a, b)
    assert "Tr0ub4dor99" not in b.git("log", "-p", "--full-history").out


@pytest.mark.parametrize("has_code", [False, True])
def test_a_first_push_waits_too_until_a_person_allows_the_commit(tmp_path, has_code):
    top, hub = Scratch.create(tmp_path / "top"), Scratch.create(tmp_path / "hub.git", "--bare")
    if has_code:
        top.commit({"app.py": "pass\n"})
    top.lume("init")
    memory = Scratch(top / ".lume") if has_code else top
    memory.commit({"memory/topics/office.md": "Tea\nPassword policy: min12chars\n"})
    adder = memory.head()[:12]
    memory.commit({"memory/topics/office.md": "Tea\nPassword policy: min14chars\n"})
    said = top.lume("init", "--remote", hub.path, status=None).said
    assert f"{adder}:memory/topics/office.md line 2" in said and not hub.git("for-each-ref").out
    top.lume("allow", adder, "--no-secret", "--reason", "a rule")
    top.lume("sync")
    assert adder in hub.git("rev-list", "--all").out


def test_a_person_clears_only_the_lines_that_were_named(repo, tmp_path):
    hub, policy = Scratch.create(tmp_path / "hub.git", "--bare"), "Password policy: min12chars\n"
    rules = "".join(f"- Rule {name}\n" for name in "abcdef")
    repo.commit({"MEMORY.md": rules})
    repo.commit({"memory/büro.md": policy, "memory/wifi.md": PASSWORD, "MEMORY.md": "- Rule a\n"})
    adder = repo.head()
    repo.commit({"memory/büro.md": "Password policy: min14chars\n"})
    repo.lume("init", "--remote", hub.path, status=None)
    said = repo.lume("sync", status=1).said
    assert "büro.md line 1" in said and "wifi.md" not in said
    repo.lume("allow", adder, "--no-secret", "--reason", "a rule")
    repo.lume("restore", "--history", adder)
    assert repo.read("MEMORY.md") == rules
    repo.commit({"memory/wifi.md": "Ask Ann."})
    repo.lume("allow", adder, "--reason", "any other fault", status=None)
    assert "wifi.md line 1" in repo.lume("sync", status=1).said
    assert not hub.git("for-each-ref").out


def test_a_password_that_was_typed_into_a_merge_is_squashed_away_too(any_pair):
    a, b = any_pair
    note = "memory/topics/office.md"
    b.commit({note: "Soup\n"})
    b.lume("sync")
    a.commit({note: "Tea\n"})
    a.git("pull", "--no-rebase", "--no-edit", status=1)
    a.commit({note: f"Soup\nTea\n{PASSWORD}\n"})
    a.commit({note: "Soup\nTea\n"})
    converge(a, b)
    assert b.read(note) == "Soup\nTea\n" and "Tr0ub4dor99" not in b.git("log", "-p", "-m").out


@pytest.mark.parametrize("value", ["Tr0ub4dor99", TOKEN])
def test_one_in_another_kind_of_file_holds_up_the_push(pair, value):
    a, b = pair
    a.commit({"memory/keys.txt": f"The wifi password is {value}\n"})
    a.commit({"memory/keys.txt": "Ask Ann.\n"})
    assert "keys.txt line 1" in a.lume("sync", status=1).err
    a.lume("redact", "--text", "-", "--rewrite", stdin=value)
    converge(a, b)
    assert value not in b.git("log", "-p").out and b.read("memory/keys.txt") == "Ask Ann.\n"


def test_redact_holds_back_and_rewrites_any_text_file_in_the_memorys_folder(pair):
    (a, b), path = pair, "memory/state.json"
    a.commit({path: '{"seen": "Project Falcon"}\n'})
    assert "--rewrite" in a.lume("redact", "--text", "Project Falcon").err
    a.git("push", status=1)
    a.append(path, "{}\n")
    again = ("redact", "--text", "Project Falcon", "--rewrite")
    assert f"{path} holds the text too" in a.lume(*again, status=1).err
    a.commit()
    assert f"would redact in {path}" in a.lume(*again, "--dry-run").out
    assert f"redacted in {path}" in a.lume(*again).out
    converge(a, b)
    assert "Falcon" not in b.git("log", "-p").out
    assert a.read(path) == b.read(path) == '{"seen": "[redacted]"}\n{}\n'


def test_redact_leaves_the_published_lines_of_such_a_file(pair):
    (a, _), path = pair, "memory/log.txt"
    a.commit({path: "Project Falcon began\n"})
    a.lume("sync")
    a.commit({path: "Project Falcon began\nProject Falcon ended\n"})
    said = a.lume("redact", "--text", "Project Falcon", "--rewrite").said
    assert a.read(path) == "Project Falcon began\n[redacted] ended\n"
    assert f"{path} holds some of it" in said and "No remote has it" not in said


@pytest.mark.parametrize("suffix", ["txt", "md"])
def test_a_file_that_was_renamed_since_it_was_published_holds_up_no_push(pair, suffix):
    (a, b), path = pair, f"memory/log.{suffix}"
    a.commit({path: "Project Falcon began\n"})
    a.lume("sync")
    a.commit({path: "Project Falcon began\nTea\n"})
    a.git("mv", path, new := f"memory/old.{suffix}")
    a.commit()
    a.lume("redact", "--text", "Project Falcon", "--rewrite")
    converge(a, b)
    assert b.read(new) == "[redacted] began\nTea\n"


def test_a_file_that_was_moved_into_the_memory_holds_up_the_push(pair, tmp_path):
    a, _ = pair
    a.commit({"log.md": "Project Falcon began\n"})
    a.commit({"log.md": None, "memory/log.md": "Project Falcon began\n"})
    a.lume("redact", "--text", "Project Falcon", "--rewrite")
    assert "redacted" in a.lume("sync", status=None).said
    assert "Falcon" not in Scratch(tmp_path / "server.git").git("log", "-p").out


@pytest.mark.parametrize("path", ["tool.py", "memory/index.db"])
def test_redact_only_names_code_and_binary_files(pair, path):
    a, _ = pair
    a.commit({path: "Project Falcon" + "\0" * path.endswith(".db")})
    mine = a.head()
    a.commit({path: None})
    said = a.lume("redact", "--text", "Project Falcon", "--rewrite").said
    assert f"an unpushed version of {path} holds" in said and "no push" not in said
    assert mine in a.git("rev-list", "HEAD").out


@pytest.mark.parametrize("has_template", [False, True])
def test_so_does_a_private_key(pair, tmp_path, has_template):
    a, b = pair
    a.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "id")
    key = (tmp_path / "id").read_text()
    if has_template:
        a.commit({"memory/id.pem": f"{key.splitlines()[0]}\nPaste it here.\n"})
        a.lume("sync")
    a.commit({"memory/id.pem": key})
    a.commit({"memory/id.pem": None})
    assert "memory/id.pem line " in a.lume("sync", status=1).err
    a.lume("redact", "--text", "-", "--rewrite", stdin=key)
    converge(a, b)
    assert key.splitlines()[2] not in b.git("log", "-p").out


def test_redact_does_not_name_a_file_that_has_only_lost_the_text(pair):
    a, _ = pair
    a.commit({"memory/keys.txt": f"{PASSWORD}\n"})
    a.lume("sync")
    a.commit({"memory/keys.txt": "Ask Ann.\n"})
    said = a.lume("redact", "--text", "Tr0ub4dor99").said
    assert "History still holds it" in said and "keys.txt" not in said


def test_a_password_stays_here_although_its_successor_begins_with_it(pair):
    (a, b), path = pair, "memory/topics/office.md"
    a.commit({path: f"{PASSWORD}\n"})
    a.commit({path: f"{PASSWORD}1\n"})
    converge(a, b)
    assert f"{PASSWORD}\n" not in b.git("log", "-p").out and b.read(path) == f"{PASSWORD}1\n"


def test_a_password_that_only_moves_squashes_nothing(any_pair):
    a, b = any_pair
    a.commit({"memory/topics/office.md": f"{PASSWORD}\n"})
    a.commit({"memory/topics/office.md": f"- {PASSWORD}\n"})
    mine = a.head()
    converge(a, b)
    assert mine in b.git("rev-list", "HEAD").out


def test_a_sure_credential_may_go(workspace):
    day = "memory/2026-04-11.md"
    workspace.commit({day: f"## CI\n- It uses {TOKEN}\n- It is green\n"}, verify=False)
    workspace.commit({day: None}, verify=False)
    workspace.lume("restore", "--history")
    assert workspace.committed(day).endswith("\n- It is green\n") and not held(workspace)
    findings = workspace.lume("verify", "--json", status=None).json["findings"]
    assert {f["state"] for f in findings if f["code"] == "lost"} == {"waived", "restored"}


def empty_on_the_host(repo, tmp_path, note):
    repo.commit({"MEMORY.md": note})
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    repo.lume("init", "--remote", hub.path)
    web = hub.clone(tmp_path / "web")
    web.commit({"MEMORY.md": ""})
    web.git("push", "-q")
    return hub, web.head()


@pytest.mark.parametrize("is_wanted", [True, False])
@pytest.mark.parametrize("rest", ["- Ask first\n", ""])
def test_such_a_line_of_an_emptied_note_is_held_too(repo, tmp_path, rest, is_wanted):
    hub, loser = empty_on_the_host(repo, tmp_path, f"{rest}{PASSWORD}\n")
    assert f"allow {loser[:12]}" in repo.lume("sync").err
    assert (hub.committed("MEMORY.md"), held(repo)) == (rest, f"{PASSWORD}\n")
    assert "[held]" in repo.lume("verify", status=1).out
    repo.commit({"MEMORY.md": "- Ask Ann first\n"})
    decision = ("restore", "--history", loser, "--sensitive")
    repo.lume(*(decision if is_wanted else ("allow", loser, "--reason", "it is a password")))
    repo.lume("sync")
    lines = set(hub.committed("MEMORY.md").splitlines())
    assert lines == {"- Ask Ann first", *[PASSWORD] * is_wanted} and not held(repo)
    repo.lume("verify")


def test_an_edit_of_a_note_that_the_remote_emptied_is_no_conflict(repo, tmp_path):
    hub, _ = empty_on_the_host(repo, tmp_path, f"- Ask first\n{PASSWORD}\n")
    repo.append("MEMORY.md", "- Tea\n")
    repo.lume("sync")
    assert (hub.committed("MEMORY.md"), held(repo)) == ("- Ask first\n- Tea\n", f"{PASSWORD}\n")
    assert "lume-conflict" not in repo.git("ls-files").out


def test_a_forced_push_takes_no_decision_back(repo, tmp_path):
    hub, loser = empty_on_the_host(repo, tmp_path, "- Ask first\n")
    repo.git("pull", "-q")
    repo.lume("allow", loser, "--reason", "a fresh start")
    repo.lume("sync")
    hub.git("update-ref", "refs/heads/main", loser)
    repo.lume("sync")
    assert "[waived]" in hub.lume("verify").out


def test_a_conflict_copy_lacks_a_private_key_that_the_remote_took_out(repo, tmp_path):
    body = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"
    key = "\n".join(f"-----{word} OPENSSH PRIVATE KEY-----" for word in ("BEGIN", "END"))
    key, note = key.replace("\n", f"\n{body}\n"), "memory/topics/box.md"
    repo.commit({note: f"The box is red.\n{key}\n"}, verify=False)
    repo.lume("allow", "HEAD", "--reason", "a test key")
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    repo.lume("init", "--remote", hub.path)
    web = hub.clone(tmp_path / "web")
    web.commit({note: "The box is blue.\n"})
    web.git("push", "-q")
    repo.commit({note: f"The box is green.\n{key}\n"})
    repo.lume("sync", status=None)
    assert "green" in hub.committed_text() and body not in hub.committed_text()


@pytest.mark.parametrize(
    ("value", "repeats"),
    [("hunter2blue", True), ("correcthorsebattery", True), ("pi", False), ("postgres", False)],
)
def test_only_a_telling_value_holds_another_line_that_has_it(value, repeats):
    lines = [f"sshpass -p {value} ssh box", f"We use {value} daily."]
    assert Withheld.of(lines, lines).lines == set(lines[: 1 + repeats])
