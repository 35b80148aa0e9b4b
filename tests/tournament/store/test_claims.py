import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from hustings_tournament.store import Store

HOLD = """
import sys
from hustings_tournament.store import Store
store = Store.open(sys.argv[1])
print(store.claim("Cup"), flush=True)
sys.stdin.read()
"""


def test_one_runner_at_a_time_holds_a_tournament(store, place):
    with Store.open(place) as rival:
        assert [store.claim("Cup"), store.claim("Cup"), rival.claim("Cup")] == [True, False, False]
        assert rival.claim("cup")
        rival.release("Cup")
        assert not rival.claim("Cup")
        store.release("Cup")
        assert rival.claim("Cup")
    assert store.claim("Cup")


def test_killing_a_runner_frees_its_tournament(store, place):
    with subprocess.Popen([sys.executable, "-c", HOLD, place], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as runner:
        assert runner.stdout.readline().strip() == b"True"
        assert not store.claim("Cup")
        runner.kill()
    # A server takes a moment to notice.
    assert any(store.claim("Cup") for _ in range(10_000))


def test_runners_that_start_together_make_one_store_and_one_of_them_wins(place):
    with ThreadPoolExecutor(3) as threads:
        stores = list(threads.map(Store.open, [place] * 3))
        won = list(threads.map(lambda store: store.claim("Cup"), stores))
    for store in stores:
        store.close()
    assert sorted(won) == [False, False, True]
