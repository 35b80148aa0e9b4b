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
    result = doctest.testfile(str(path), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert result.attempted > result.failed == 0


def test_the_examples_in_docstrings_run_as_shown():
    names = ["hustings", *(module.name for module in pkgutil.walk_packages(hustings.__path__, "hustings."))]
    if not importlib.util.find_spec("pyspiel"):
        names.remove("hustings.learning.openspiel")
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > sum(result.failed for result in results) == 0
