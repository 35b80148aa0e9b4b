import doctest
import importlib.util
import multiprocessing
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hustings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["engine", "london", "election", "editions", "search", "new-game", "learning"])
def test_the_examples_on_a_page_run_as_shown(page, tmp_path, monkeypatch):
    path = ROOT / "docs" / f"{page}.md"
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples" / "liars-dice")
    if edition := re.search(r"```toml\n(game = .*?)```", path.read_text(encoding="utf-8"), re.DOTALL):
        Path("mine.toml").write_text(edition[1], encoding="utf-8")
    text = path.read_text(encoding="utf-8")
    if not importlib.util.find_spec("pyspiel"):  # It has no wheel for the newest Python.
        text = re.sub(r"\n## OpenSpiel\n.*?(?=\n## )", "", text, flags=re.DOTALL)
    examples = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, path.name, str(path), 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert result.attempted > result.failed == 0


@pytest.mark.tools
def test_the_documented_experiment_gives_the_same_figures_however_its_workers_start(tmp_path):
    page = (ROOT / "docs" / "editions.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(from concurrent.*?)```", page, re.DOTALL)[1].replace("DEALS = 500", "DEALS = 3")
    content = hustings.load("london").edition.content
    content["cards"]["tannery"]["cost"] = 3
    hustings.load("london", edition=content).edition.save(tmp_path / "changed.toml")
    printed = set()
    for method in multiprocessing.get_all_start_methods():
        pool = f"ProcessPoolExecutor(2, __import__('multiprocessing').get_context({method!r}))"
        (tmp_path / "experiment.py").write_text(script.replace("ProcessPoolExecutor()", pool), encoding="utf-8")
        printed.add(subprocess.check_output([sys.executable, "experiment.py"], cwd=tmp_path, text=True))
    (figures,) = printed
    assert re.findall(r"Seat (\d) changed by [-+]\d+ \+/- \d+", figures) == ["0", "1", "2"]
    assert re.findall(r"(edition \w+)?>, seat (\d): [-+]\d+ ", figures)[2:4] == [
        ("", "2"),
        (f"edition {hustings.load('london', edition=content).edition.hash[:8]}", "0"),
    ]


def test_the_examples_in_docstrings_run_as_shown():
    files = [
        path.relative_to(ROOT / "engine")
        for path in (ROOT / "engine").rglob("*.py")
        if ">>>" in path.read_text(encoding="utf-8")
    ]
    names = [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > sum(result.failed for result in results) == 0
