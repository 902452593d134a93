import pytest
from scripted_model import ScriptedModel
from snapshots import run_once


@pytest.fixture
def model(request, tmp_path):
    """Summarises for whichever repo the test uses."""
    name = next(one for one in ("either", "workspace", "repo") if one in request.fixturenames)
    return scripted(request.getfixturevalue(name), tmp_path / "model")


@run_once
def scripted(repo, folder):
    return ScriptedModel(repo, folder)
