"""The workflow that `init` writes under act, and the manual's job under gitlab-ci-local."""

import json
import os
import re
import sys
from itertools import count
from pathlib import Path

import pytest
from scratch import Scratch

pytestmark = pytest.mark.ci
ZERO = "0" * 40
# Stand-ins for GitHub's two actions, which would ask its servers.
CHECKOUT = """
inputs: {repository: {default: me/memory}, ref: {}, path: {default: .}, fetch-depth: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git clone -q "file://$FORGE/${{ inputs.repository }}" "${{ inputs.path }}"
        git -C "${{ inputs.path }}" switch -q --detach "${{ inputs.ref || github.sha }}"
"""
SETUP_PYTHON = f"""
inputs: {{python-version: {{}}, update-environment: {{}}}}
outputs: {{python-path: {{value: {sys.executable}}}}}
runs: {{using: composite, steps: [{{shell: bash, run: "true"}}]}}
"""
numbers = count()


def checked_out(hub, branch, folder):
    checkout = hub.clone(folder / f"checkout-{next(numbers)}")
    checkout.git("switch", "-q", branch)
    return checkout


@pytest.fixture
def act(program, wheels, forge, hub, tmp_path):
    actions = Scratch(tmp_path / "actions")
    actions.put("checkout/action.yml", CHECKOUT)
    actions.put("python/action.yml", SETUP_PYTHON)
    options = ["-P", "ubuntu-latest=-self-hosted", "--no-skip-checkout", "--no-cache-server"]
    options += ["--container-daemon-socket", "-"]
    options += ["--local-repository", f"actions/checkout@v5={actions / 'checkout'}"]
    options += ["--local-repository", f"actions/setup-python@v6={actions / 'python'}"]
    options += ["--var", "LUME_REPOSITORY=me/lume-git"]
    options += ["--var", f"LUME_REF={Scratch(forge / 'me/lume-git').head()}"]
    for name, value in {**wheels, "FORGE": forge}.items():
        options += ["--env", f"{name}={value}"]

    def run(event, branch="main", **fields):
        fields |= {"ref": f"refs/heads/{branch}", "after": hub.refs()[branch]}
        actions.put("event.json", json.dumps({**fields, "repository": {"default_branch": "main"}}))
        command = (program("act"), event, "-e", actions / "event.json", *options)
        quiet = {"ACT_DISABLE_VERSION_CHECK": "1"}
        return checked_out(hub, branch, tmp_path).run(*command, env=quiet, status=None)

    return run


def assert_fails_for(ran, words):
    assert (ran.status, "append-only" in ran.said, words in ran.said) == (1, True, True), ran.said


def push_a_loss(plain, path, branch="main"):
    plain.commit({path: None}, verify=False)
    plain.git("push", "-q", "--no-verify", "origin", f"HEAD:refs/heads/{branch}")


def test_act_passes_a_good_push_and_fails_a_losing_one_and_a_forced_one(plain, hub, act):
    start = plain.head()
    path = plain.write("Ferry")["path"]
    plain.lume("sync")
    good = plain.head()
    ran = act("push", before=start)
    assert (ran.status, "Nothing was lost" in ran.said) == (0, True), ran.said
    push_a_loss(plain, path)
    assert_fails_for(act("push", before=good), "Ferry")
    hub.git("config", "uploadpack.allowAnySHA1InWant", "true")
    hub.git("update-ref", "refs/heads/main", start)
    assert_fails_for(act("push", before=good), "Ferry")


def test_act_fails_a_losing_pull_request_and_lands_a_good_inbox(plain, hub, act):
    plain.git("config", "lume.inbox", "true")
    path = plain.write("Ferry")["path"]
    plain.lume("sync")
    (inbox,) = set(hub.refs()) - {"main"}
    ran = act("push", inbox, before=ZERO)
    assert (ran.status, hub.refs()["main"]) == (0, plain.head()), ran.said
    base = {"base": {"sha": plain.head(), "ref": "main"}, "head": {"ref": "agent"}}
    push_a_loss(plain, path, "agent")
    assert_fails_for(act("pull_request", "agent", number=1, pull_request=base), "Ferry")


def test_gitlab_passes_a_good_push_and_fails_a_losing_one(
    plain, hub, program, wheels, forge, tmp_path
):
    manual = (Path(__file__).parents[2] / "docs/ci.md").read_text()
    [job] = [block for block in re.findall(r"(?s)```yaml\n(.*?)```", manual) if "lume:" in block]
    plain.commit({".gitlab-ci.yml": job})
    Scratch(tmp_path).run(sys.executable, "-m", "venv", "venv")

    def pipeline(before):
        variables = {**wheels, "LUME_URL": f"file://{forge}/me/lume-git"}
        variables |= {"CI_COMMIT_BEFORE_SHA": before}
        variables |= dict.fromkeys(("CI_COMMIT_BRANCH", "CI_DEFAULT_BRANCH"), "main")
        options = [f"--variable={name}={value}" for name, value in variables.items()]
        path = {"PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}"}
        command = (program("node"), program("gitlab-ci-local"), "--force-shell-executor")
        return checked_out(hub, "main", tmp_path).run(*command, *options, env=path, status=None)

    start = hub.head()
    path = plain.write("Ferry")["path"]
    plain.lume("sync")
    ran = pipeline(start)
    assert (ran.status, "Nothing was lost" in ran.said) == (0, True), ran.said
    assert (tmp_path / "venv/bin/git-lume").exists()
    good = plain.head()
    push_a_loss(plain, path)
    assert_fails_for(pipeline(good), "Ferry")
