import codecs
import functools
import tomllib
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest

import hustings
from hustings.london import London
from hustings.textfile import to_toml

TEXT = Path(London.house_edition).read_text(encoding="utf-8").replace('"Tannery"', '"Café £"')


@pytest.fixture
def load(tmp_path):
    def load(data):
        path = tmp_path / "mine.toml"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return hustings.load("london", edition=path)

    return load


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-32"),
        TEXT.replace("é", "e\u0301"),
        "# Mine\n" + TEXT.replace("loan = 10\nrepayment = 15", "repayment=15\n  loan = 10  # pounds"),
    ],
    ids=[
        "marked UTF-8",
        "CRLF",
        "CR",
        "UTF-16",
        "UTF-16 BE",
        "bare UTF-16",
        "UTF-32",
        "separate accent",
        "other layout",
    ],
)
def test_a_file_as_people_save_it_is_the_same_edition(load, data):
    game = load(data)
    assert (game.edition.hash, game.cards["tannery"].name) == (load(TEXT).edition.hash, "Café £")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (TEXT.encode("cp1252"), "line 48 is not UTF-8; save the file with the encoding UTF-8"),
        (TEXT + "\0", "is not plain text"),
        (TEXT.replace('"Café £"', "“Café”"), "Use straight quotes"),
        (TEXT.replace("cost = 1", "cost =\u00a01"), "no-break space"),
        (TEXT.replace('"brown"', "brown"), "colour = brown\nText goes in quotes"),
        (TEXT + "[cards.tannery]\n", r"twice.*\n +\[cards.tannery\]"),
        (TEXT.replace("cost = 1\n", "cost = 1666-09-02\n"), "cost must be a whole number"),
        (TEXT + "#" * 2**20, "larger than the limit"),
        ("", 'game must be "london"'),
        ("loan = " + "[" * 5000 + "]" * 5000, "nested too deep"),
        (r'edition = "C:\Users"', "goes in single quotes"),
    ],
    ids=[
        "Windows-1252",
        "NUL",
        "curly",
        "no-break",
        "unquoted",
        "repeated",
        "date",
        "huge",
        "empty",
        "deep",
        "\\",
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(load, data, complaint):
    with pytest.raises(hustings.EditionError, match=rf"(?s)mine\.toml: .*{complaint}"):
        load(data)


@pytest.mark.parametrize(("path", "complaint"), [("absent.toml", "cannot be read"), ("a\0b", "is not a path")])
def test_a_path_with_no_file_is_an_edition_error(path, complaint):
    with pytest.raises(hustings.EditionError, match=complaint):
        hustings.load("london", edition=path)


def test_a_copy_of_the_house_edition_is_the_house_edition(load):
    assert not load(Path(London.house_edition).read_bytes()).edition.custom
    assert load(TEXT).edition.custom


@pytest.mark.parametrize("name", ["Tour\u202fEiffel", "\U0001f469\u200d\U0001f527", "酒場"])
def test_a_name_may_be_in_any_script(load, name):
    assert load(TEXT.replace("Café £", name)).cards["tannery"].name == name


@pytest.mark.parametrize("name", ["election", "london"])
def test_a_saved_edition_loads_as_the_same_one_and_has_a_table_for_each_card(name, tmp_path):
    content = hustings.load(name).edition.content | {"edition": 'Café "£" \\'}
    game = hustings.load(name, edition=content)
    game.edition.save(tmp_path / "mine.toml")
    assert hustings.load(name, edition=tmp_path / "mine.toml") == game
    lines = (tmp_path / "mine.toml").read_text(encoding="utf-8").splitlines()
    assert {"[rules]", *(f"[cards.{key}]" for key in content["cards"])} <= set(lines)


def test_figures_may_come_from_numpy_and_tables_from_any_mapping():
    house = hustings.load("london")
    content = house.edition.content
    content["cards"]["tannery"]["activation"]["flips"] = np.True_
    content["rules"] |= {"loan": np.int64(10), "poverty_penalty": np.array(house.figures.poverty_penalty)}
    content["cards"] = MappingProxyType(content["cards"])
    assert hustings.load("london", edition=content) == house


def test_nulls_are_left_out_of_toml_at_any_depth():
    content = {"seed": None, "bots": [{"name": "a", "params": {"depth": None, "list": [1, None]}}]}
    assert tomllib.loads(to_toml(content)) == {"bots": [{"name": "a", "params": {"list": [1]}}]}


def nested(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), [])


@pytest.mark.parametrize(
    ("edition", "complaint"),
    [
        (lambda: 3, "is a path or a mapping, not 3"),
        (lambda: 10**5000, "not a huge int"),
        (lambda: {"cards": {("a", "b"): 1}}, "holds something that TOML could not"),
        (lambda: {"cards": nested(200_000)}, "holds something that TOML could not"),
        (lambda: {"edition": "x" * 2**20}, "larger than the limit"),
        (lambda: {"edition": "a" + "\u0301\u0316" * 128}, "^edition: has more than the limit of 255 accents"),
    ],
    ids=["number", "huge number", "tuple for a key", "deep", "large", "accents"],
)
def test_what_no_file_could_hold_is_an_edition_error(edition, complaint):
    with pytest.raises(hustings.EditionError, match=complaint):
        hustings.load("london", edition=edition())
