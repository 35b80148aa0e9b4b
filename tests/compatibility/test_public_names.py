import importlib
import importlib.util
import re

import pytest

from tests.compatibility.python_names import FOLDERS, PUBLIC_MODULES, ROOT, exported

PACKAGE = "|".join(sorted(FOLDERS, reverse=True))
FOR_USERS = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("examples/*/*.py"),
    *ROOT.glob("bots/hustings_bots/starters/*/*.py"),
    *ROOT.glob("bots/hustings_bots/starters/*/*.md"),
]
FOR_CONTRIBUTORS = {"architecture.md", "CONTRIBUTING.md"}
NOT_PYTHON = {"hustings.db", "hustings.dump", "hustings.games", "hustings.json"}


def is_public(name):
    if f"{name}.".startswith("hustings_api.v1.") or name in (*PUBLIC_MODULES, "hustings.__version__"):
        return True
    return any(f"{name}.".startswith(f"{module}.{it}.") for module in PUBLIC_MODULES for it in exported(module))


def names_in(text):
    """All that it imports from Hustings or names in full, in code or in prose, but for errors in a traceback."""
    text = re.sub(r"(Traceback \(most recent call last\):\n)[\w.]+", r"\1", text)
    imports = rf"from ((?:{PACKAGE})[\w.]*) import (\([^)]*\)|[\w, ]+)"
    for module, names in re.findall(imports, text):
        yield from (f"{module}.{name.split()[0]}" for name in names.strip("()").split(",") if name.strip())
    yield from re.findall(rf"(?<![\w./-])(?:{PACKAGE})(?:\.\w+)+", re.sub(imports, "", text))


def private_names_in(text):
    return sorted({name for name in names_in(text) if name not in NOT_PYTHON and not is_public(name)})


def test_docs_examples_and_starters_use_only_public_names():
    texts = {path: path.read_text(encoding="utf-8") for path in FOR_USERS if path.name not in FOR_CONTRIBUTORS}
    assert {"hustings_bots.Bot", "hustings.load"} <= {name for text in texts.values() for name in names_in(text)}
    assert {str(path): names for path, text in texts.items() if (names := private_names_in(text))} == {}


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("from hustings import (\n    Game,\n    registry as it,\n)", ["hustings.registry"]),
        (">>> from hustings.telling import Teller", ["hustings.telling.Teller"]),
        ("import hustings_tournament.store", ["hustings_tournament.store"]),
        ("Call `hustings.loader`, or `hustings.Replay.load`.", ["hustings.loader"]),
        ("from hustings.learning import Observer, openspiel", []),
    ],
)
def test_a_private_name_is_found_however_it_is_written(text, private):
    assert private_names_in(text) == private


def test_the_docs_list_the_public_modules():
    page = (ROOT / "docs" / "compatibility.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (`hustings.*?) \|", page, re.MULTILINE))
    assert sorted(re.findall(r"`(.*?)`", first_cells)) == sorted(PUBLIC_MODULES)


@pytest.mark.parametrize("name", PUBLIC_MODULES)
def test_every_public_name_is_there_and_is_offered_for_completion(name):
    if name.endswith("openspiel"):
        pytest.importorskip("pyspiel")
    module = importlib.import_module(name)
    assert [it for it in module.__all__ if not hasattr(module, it) or it not in dir(module)] == []
    assert not hasattr(module, "Replays")
