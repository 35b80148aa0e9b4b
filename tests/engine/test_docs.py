import doctest
import importlib.util
import pkgutil
import re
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


def test_the_examples_in_docstrings_run_as_shown():
    names = ["hustings", *(module.name for module in pkgutil.walk_packages(hustings.__path__, "hustings."))]
    if not importlib.util.find_spec("pyspiel"):
        names.remove("hustings.learning.openspiel")
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > sum(result.failed for result in results) == 0
