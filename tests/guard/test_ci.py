"""The GitHub workflow, its Action and the manual's GitLab job, each run by its own script."""

import json
import re
from pathlib import Path

import pytest
import yaml
from scratch import Scratch, join, set_clock

from lume_git.git.process import Git
from lume_git.setup.workflow import installed_source, workflow_for

PROJECT = Path(__file__).parents[2]
ZERO = "0" * 40
WORKFLOW = yaml.safe_load((PROJECT / "hooks/workflow.yml").read_text())


@pytest.fixture
def runner(tmp_path):
    """Runs a script in a fresh checkout of a branch, as a CI runner does."""

    def run(origin, branch, script, **env):
        checkout = Scratch(tmp_path / f"runner-{len(list(tmp_path.iterdir()))}")
        origin.git("clone", "-q", f"file://{origin.path}", checkout.path)
        checkout.git("switch", "-q", "--detach", f"origin/{branch}")
        return checkout.run("bash", "-eo", "pipefail", "-c", script, env=env, status=None)

    return run


@pytest.fixture
def action(runner):
    script = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][-1]["run"]

    def run(origin, branch="main", before="", base=""):
        env = {"BEFORE": before, "BASE": base, "TRUNK": "main", "GITHUB_REF_NAME": branch}
        return runner(origin, branch, script, **env)

    return run


@pytest.fixture
def gitlab(runner):
    blocks = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/ci.md").read_text(), re.DOTALL)
    [job] = [found["lume"] for found in map(yaml.safe_load, blocks) if "lume" in found]
    assert "merge_request_event" in str(job["rules"])
    script = "\n".join(job["script"])

    def run(origin, branch="main", before="", base=""):
        # In a merge request's pipeline, GitLab gives zeros for the commit before.
        env = {"CI_COMMIT_BEFORE_SHA": before or ZERO, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        return runner(origin, branch, script, CI_DEFAULT_BRANCH="main", **env)

    return run


@pytest.fixture(params=["action", "gitlab"])
def ci(request):
    return request.getfixturevalue(request.param)


def test_the_action_on_each_kind_of_event(repo, action):
    start = repo.head()
    path = repo.write("Kept")["path"]
    good = repo.head()
    assert action(repo, before=ZERO).status == action(repo, before=start).status == 0
    repo.commit({path: None}, verify=False)
    for event in ({"before": good}, {"before": ZERO}, {"base": good}):
        ran = action(repo, **event)
        assert ran.status == 1
        assert f"::error file={path},line=1,title=lume append-only::" in ran.out
    repo.git("reset", "-q", "--hard", start)
    forced = action(repo, before=good)
    assert (forced.status, "Kept" in forced.out, "None" in forced.out) == (1, True, False)
    assert action(repo, base=start).status == 0


def test_a_new_branch_and_its_merge_request_are_judged_by_every_rule(repo, ci):
    repo.git("switch", "-qc", "agent")
    repo.commit({"memory/daily-journals/2026-04-11.md": "## 09:00 — Misplaced\nx\n"}, verify=False)
    repo.git("switch", "-q", "main")
    for event in ({"before": ZERO}, {"base": repo.head()}):
        ran = ci(repo, "agent", **event)
        assert (ran.status, "shard" in ran.out) == (1, True)


@pytest.mark.sweep
@pytest.mark.parametrize("branch", ["main", "agent"])
def test_a_harmless_push_does_not_wash_a_losing_one_green(repo, ci, branch):
    path = repo.write("Kept")["path"]
    repo.git("switch", "-qC", branch)
    repo.commit({path: None}, verify=False)
    losing = repo.head()
    repo.commit({"code.py": "pass\n"})
    assert "Kept" in ci(repo, branch, before=losing).out
    assert ci(repo, branch, before=losing).status == 1
    repo.git("config", "lume.branch", branch)
    repo.lume("restore", "--history")
    assert ci(repo, branch, before=losing).status == 0


def test_a_memory_on_its_own_branch_is_judged_from_a_push_of_code(plain, ci):
    plain.commit({"code.py": "pass\n"})
    plain.lume("init", "--branch")
    path = plain.write("Kept")["path"].removeprefix(".lume/")
    assert ci(plain, before=ZERO).status == 0
    Scratch(plain / ".lume").commit({path: None}, verify=False)
    for branch in ("main", "lume/memory"):
        ran = ci(plain, branch, before=ZERO)
        assert (ran.status, "Kept" in ran.out) == (1, True)


def test_the_workflow_runs_in_a_merge_queue():
    assert "merge_group" in WORKFLOW[True]  # YAML reads the key `on` as a boolean.


@pytest.mark.long
def test_two_clones_sync_through_inboxes_where_direct_pushes_are_refused(
    repo, tmp_path, action, runner
):
    a, b = join(repo, tmp_path)
    server = Scratch(tmp_path / "server.git")
    server.script("hooks/update", '[ "$1" != refs/heads/main ] || [ -n "$CHECKED" ]')
    a.write("From a", session="a")
    assert "lume.inbox" in a.lume("sync", status=1).said
    b.write("From b", session="b")
    land = WORKFLOW["jobs"]["land"]["steps"][-1]["run"]

    def run_ci():
        for inbox in set(server.refs()) - {"main"}:
            if inbox not in server.refs():
                continue
            assert action(server, inbox, before=ZERO).status == 0
            assert runner(server, inbox, land, GITHUB_REF_NAME=inbox, CHECKED="yes").status == 0

    for clone in (a, b):
        clone.git("config", "lume.inbox", "true")
    for _ in range(3):  # One lands, the other merges it and lands, and the first catches up.
        a.lume("sync")
        b.lume("sync")
        run_ci()
    assert a.head() == b.head() == server.refs()["main"]
    assert a.titles() == ["From a", "From b"] and list(server.refs()) == ["main"]


@pytest.fixture
def inboxes(pair, tmp_path):
    for clone in pair:
        clone.git("config", "lume.inbox", "true")
    return *pair, Scratch(tmp_path / "server.git")


def inbox_with(server, words):
    return next(tip for tip in server.refs().values() if words in server.committed_text(tip))


def test_an_inbox_that_does_not_land_is_named_and_then_fails_the_sync(inboxes):
    a, _, server = inboxes
    a.write("Ferry")
    a.lume("sync")
    assert "has not landed" in a.lume("status").out and "has not landed" in a.lume("doctor").out
    set_clock("2026-04-11T16:00")
    assert "has not landed" in a.lume("doctor", status=1).out
    assert "at 2026-04-11T14:05" in a.lume("sync", status=1).err
    server.git("update-ref", "refs/heads/main", inbox_with(server, "Ferry"))
    a.lume("sync")
    assert "landed" not in a.lume("status").out


def test_a_commit_that_a_forced_push_dropped_is_not_sent_again_from_its_inbox(inboxes):
    a, _, server = inboxes
    server.lume("uninstall")
    start = a.head()
    a.write("Router", "The password is Winter8642 now.")
    a.lume("sync")
    [inbox] = set(server.refs()) - {"main"}
    server.git("update-ref", "refs/heads/main", inbox)
    server.git("branch", "-D", inbox)
    a.lume("sync")
    server.git("update-ref", "refs/heads/main", start)
    assert "forced push" in a.lume("sync").said
    history = server.git("log", "--all", "-p").out
    assert "Router" in history and "Winter8642" not in history


def test_an_inbox_that_is_older_than_a_purge_is_not_sent_on(inboxes, tmp_path):
    a, _, server = inboxes
    server.lume("uninstall")
    path = a.write("Client", "The client is Zebulon.")["path"]
    a.git("push", "-q", "origin", "HEAD:main", "HEAD:lume-inbox/main/old")
    web = server.clone(tmp_path / "web")
    web.put(path, web.read(path).replace("Zebulon", "GONE"))
    web.git("commit", "-qa", "--amend", "--no-edit")
    web.git("push", "-q", "--force")
    web.lume("init")
    web.git("config", "lume.inbox", "true")
    web.lume("sync")
    assert "Zebulon" not in web.git("log", "-p").out


def test_another_clone_sends_on_an_inbox_that_lost_a_race_but_none_that_fails(inboxes, tmp_path):
    a, b, server = inboxes
    a.write("Winner", session="a")
    a.lume("sync")
    b.write("Loser", session="b")
    b.git("push", "-q", "origin", "HEAD:lume-inbox/main/gone")
    server.lume("uninstall")
    web = server.clone(tmp_path / "web")
    web.commit({"memory/daily-journals/2026-04-11.md": "## 09:00 — Misplaced\nx\n"})
    web.git("push", "-q", "origin", "HEAD:lume-inbox/main/web")
    server.git("update-ref", "refs/heads/main", inbox_with(server, "Winner"))
    a.lume("sync")
    assert a.titles() == ["Loser", "Winner"] and a.head() in server.refs().values()


def source_of(url, plain, monkeypatch):
    """What a memory on the host `host` makes of a lume that was installed from `url`."""
    plain.git("remote", "add", "origin", "git@host:me/memory.git")
    plain.put("lume_git-9.dist-info/METADATA", "Name: lume-git\nVersion: 9\n")
    record = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    plain.put("lume_git-9.dist-info/direct_url.json", json.dumps(record))
    monkeypatch.syspath_prepend(plain.path)
    return installed_source(Git(str(plain.path)))


def test_the_workflow_names_no_repo_of_another_host(plain, monkeypatch):
    assert source_of("https://elsewhere.example/me/lume-git", plain, monkeypatch) is None


@pytest.mark.parametrize(
    "url", ["https://github.com/me/lume-git", "ssh://git@host/me/lume-git.git"]
)
def test_the_workflow_runs_the_commit_that_lume_was_installed_from(plain, monkeypatch, url):
    workflow = workflow_for(source_of(url, plain, monkeypatch))
    checkout = yaml.safe_load(workflow)["jobs"]["verify"]["steps"][2]
    assert checkout["with"]["repository"] == "${{ (vars.LUME_REPOSITORY || 'me/lume-git') }}"
    assert checkout["with"]["ref"] == "${{ (vars.LUME_REF || 'abc123') }}"
