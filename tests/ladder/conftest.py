import pytest
from scripted_model import ScriptedModel


@pytest.fixture
def model(request, tmp_path):
    """Summarises for whichever repo the test uses."""
    name = next(one for one in ("either", "workspace", "repo") if one in request.fixturenames)
    return ScriptedModel(request.getfixturevalue(name), tmp_path / "model")
