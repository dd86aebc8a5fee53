import pytest
from support import browsers, tiny_models


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The arguments for a detector that costs next to nothing."""
    return "--model", tiny_models.finder(tmp_path_factory.mktemp("live") / "finder.onnx")


@pytest.fixture(params=browsers.SETUPS)
def page(request):
    with browsers.opened_page(request.param) as opened:
        yield opened
