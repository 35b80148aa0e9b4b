import pytest


@pytest.fixture(autouse=True)
def _every_test_ends_its_processes(no_process_is_left):
    pass


@pytest.fixture
def class_of(tool):
    """The keys of a file that enters what `submission` has handed in, and says nothing of a sandbox."""
    tool("bwrap")
    return {"folders": "in/*", "cores": 1}
