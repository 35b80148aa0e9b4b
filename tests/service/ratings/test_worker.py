import pickle
import subprocess
import sys

from hustings_service.ratings.worker import Fitter
from hustings_tournament.store import Store
from tests.service.web.events import enter, play


def test_a_runner_reads_a_table_without_loading_numpy(tmp_path):
    with Store.open(tmp_path / "hustings.db") as store:
        play(store, stored := enter(store, ["ada", "bob", "cy"]))
        reply = Fitter(store).rate(stored.id, with_text=True)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).ranking, 'numpy' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(reply))
    assert said.strip() == b"['ada', 'bob', 'cy'] False"
