import pytest


@pytest.fixture(autouse=True)
def _every_test_ends_its_processes(no_process_is_left):
    pass
