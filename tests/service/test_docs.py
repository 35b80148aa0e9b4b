"""The examples in the README and in the organisers' and entrants' pages, and the links between all pages."""

import doctest
import json
import re
from pathlib import Path

import pytest

from tests.service.command import hustings
from tests.service.rig import short_edition, write_toml

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def first_block(page, language):
    return blocks(page, language)[0]


@pytest.mark.parametrize("page", ["README.md", "docs/bots.md", "docs/serving.md"])
def test_the_sessions_on_a_page_run_as_shown(page):
    result = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert result.attempted > result.failed == 0


def test_the_bots_on_the_pages_play_the_readmes_tournament_without_a_fault(tmp_path):
    cup = first_block("README.md", "toml").replace("deals = 5", "deals = 1")
    (tmp_path / "mine.py").write_text(first_block("README.md", "python"))
    for name in ("bots", "protocol"):
        (tmp_path / f"{name}_page.py").write_text(first_block(f"docs/{name}.md", "python"))
        cup += f'[[bots]]\nname = "{name}"\ncommand = "python {name}_page.py"\n'
    (tmp_path / "cup.toml").write_text(cup)
    short = write_toml(tmp_path / "short.toml", short_edition())
    rows = json.loads(hustings("run", tmp_path / "cup.toml", "--json", "--edition", short).stdout)["standings"]
    assert [(row["matches"], row["strikes"], row["forfeits"]) for row in rows] == [(6, 0, 0)] * 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
