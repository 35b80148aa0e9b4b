import pytest

from hustings_service.launch.child import Child, ChildEndedError

ECHO = """
import sys
from hustings_service.launch.child import Parent
parent = Parent()
while (message := parent.receive()) != "fail":
    print("a library's chatter", flush=True)
    parent.send([message])
sys.exit("it could not go on")
"""


@pytest.fixture
def echo(tmp_path, no_process_is_left):
    (tmp_path / "echo.py").write_text(ECHO)
    child = Child("echo", variables={"PYTHONPATH": str(tmp_path)})
    yield child
    child.close()


def test_what_a_child_prints_is_no_message_and_its_last_line_says_why_it_ended(echo):
    echo.send(large := b"\n" * 1_000_000)
    assert echo.receive() == [large]
    echo.send("fail")
    with pytest.raises(ChildEndedError, match=r"^exited with status 1: it could not go on$"):
        echo.receive()


def test_a_child_ends_when_its_input_does_and_what_is_sent_later_is_dropped(echo):
    echo.hang_up()
    echo.send("too late")
    with pytest.raises(ChildEndedError, match=r"^exited with status 0$"):
        echo.receive()
