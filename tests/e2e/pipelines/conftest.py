import pytest
from support.media import ffmpeg, moving


@pytest.fixture
def source():
    """Twenty frames of a moving red rectangle."""
    return f"vdtsource location={moving('in.mkv')}"


@pytest.fixture(scope="session")
def street(shared, tmp_path_factory):
    path = tmp_path_factory.mktemp("street") / "street.mp4"
    ffmpeg("-i", shared / "data/video/vtest.avi", "-frames:v", 8, "-crf", 15, path)
    return path
