import codecs
import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings_tournament.ratings import Result
from hustings_tournament.results import ResultsFileError, labels, read_results, reader, rows, tables
from hustings_tournament.spreadsheet import as_text, from_text

PLAIN = "match,bot,rank\n1,Zoë,1\n1,José,2\n2,José,1\n2,Zoë,1\n"
RESULTS = [Result(("Zoë", "José"), (1, 2)), Result(("José", "Zoë"), (1, 1))]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "results.csv"

    def write_and_read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_results(path, **options)

    return write_and_read


def one_match(column, *cells, separator=";"):
    lines = [("match", "bot", column), *(("1", f"bot{n}", f'"{cell}"') for n, cell in enumerate(cells))]
    return "\n".join(map(separator.join, lines))


def two_bots(first, second):
    return f"match,bot,rank\n1,{first},1\n1,{second},2\n"


SAVED_OTHERWISE = {
    **{f"parted by {mark!r}": PLAIN.replace(",", mark) for mark in [";", "\t", "|", " , "]},
    **{name: PLAIN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]},
    "cr": PLAIN.replace("\n", "\r"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "doubled returns": PLAIN.replace("\n", "\r\r\n"),
    "two marks": codecs.BOM_UTF8 * 2 + PLAIN.encode(),
    "dos end": PLAIN + "\x1a",
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Match rank of each bot\nWinter Cup,,\n\n" + PLAIN,
    "blank rows": PLAIN.replace("\n", "\n,,\n\n"),
    "trailing separators": PLAIN.replace("\n", ",,\n").replace("rank,,", "rank"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', PLAIN),
    "header in other words": PLAIN.replace("match,bot,rank", "Match ID, PLAYER ,Place (1 is best)"),
    "header again": PLAIN.replace("2,José", "match,bot,rank\n2,José"),
    "comment": PLAIN.replace("2,José", "# after lunch\n2,José"),
    "footer": PLAIN + "Total,,5\n\nExported by the club\n",
    "pandas index": ",match,bot,rank\n0,1.0,Zoë,1.0\n1,1,José,2.0\n2,2.0,José,1.5\n3,2.0,Zoë,1.5\n",
    "R row names": '"","match","bot","rank"\n"1",1,"Zoë",1\n"2",1,"José",2\n"3",2,"José",1\n"4",2,"Zoë",1\n',
    "other order and extra columns": 'rank,note,bot,score,match\n1,"a,\nb",Zoë,0,1\n2,,José,9,1\n1,,José,,2\n1,,Zoë,,2',
    "sorted otherwise": "match,bot,rank\n1,Zoë,1\n2,José,1\n2,Zoë,1\n1,José,2\n",
    "merged cells": "match,bot,rank\n1,Zoë,1\n,José,2\n2,José,1\n,Zoë,1\n",
    "markdown": "| match | bot | rank |\n|---|---|--:|\n" + re.sub(r"^|,|$", "|", PLAIN[15:-1], flags=re.MULTILINE),
    "padded": PLAIN.replace("Zoë,", "\u00a0Zoë ,"),
    "kept as text": PLAIN.replace("José", '"=""José"""'),
    "full-width digit": PLAIN.replace("1,Zoë,1", "\uff11,Zoë,\uff11"),
    "scores": "match,bot,score\n1,Zoë,30\n1,José,4\n2,José,-2\n2,Zoë,-2\n",
}


@pytest.mark.parametrize("content", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_the_same_results_are_read_however_they_were_saved(read, content):
    assert read(content).results == RESULTS


def test_lines_are_counted_past_blanks_and_cells_of_several_lines(read):
    with pytest.raises(ResultsFileError, match="line 7: the rank 'x'"):
        read('match,bot,rank,note\n1,a,1,\n1,b,2,"two\nlines"\n\n2,a,1,\n2,b,x,\n')


def test_a_plain_file_needs_no_note_and_its_rows_are_not_taken_for_seats(read):
    found = read(PLAIN)
    assert (found.results, found.seated, found.notes) == (RESULTS, False, ())


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("windows-1252", "Søren"), ("windows-1251", "Иван"), ("mac-roman", "Zoë"), ("shift-jis", "さくら")],
)
def test_a_code_page_is_asked_for_and_never_guessed(read, encoding, name):
    content = two_bots("ada", name).encode(encoding)
    with pytest.raises(ResultsFileError, match=r"line 3 is not UTF-8.*--encoding"):
        read(content)
    assert read(content, encoding=encoding).results[0].bots == ("ada", name)


@pytest.mark.parametrize(
    ("column", "best_first"),
    [
        ("rank", ["1st", "2ND", "3.", "#4", "=5", "T6", "7=", "8º", "9e", "第10位", "11.0", "12,0"]),
        ("rank", ["0", "1,5", "2", "10"]),
        ("score", ["1,234,567", "1,234.5", "1,234", "2", ".5", "1e-3", "−1", "(2)", "3-"]),
        ("score", ["1.234.567", "1.234", "987,5", "+2", "1,5", "–0,5"]),
        ("score", ["12,34,567", "1\u202f235", "1'234", "$999", "12 pts", "1½", "75%", "½"]),
        ("score", ["2,5", "2.25", "1"]),
        ("score", ["12,345", "9,876"]),
    ],
)
def test_numbers_may_be_spelt_in_any_locale(read, column, best_first):
    ranks = read(one_match(column, *reversed(best_first))).results[0].ranks
    assert ranks == tuple(range(len(best_first), 0, -1))


def test_a_number_with_two_readings_is_asked_about_when_the_winner_depends_on_it(read):
    content = one_match("score", "987", "1,234")
    with pytest.raises(ResultsFileError, match=r"line 3: the score '1,234' could hold a decimal mark.*--decimal"):
        read(content)
    assert [read(content, decimal=mark).results[0].ranks for mark in ".,"] == [(2, 1), (1, 2)]


def test_between_commas_the_decimal_mark_is_taken_to_be_a_point_with_a_note(read):
    found = read(one_match("score", "987", "1,234", separator=","))
    assert found.results[0].ranks == (2, 1)
    assert "line 3: the score '1,234' is read with a point" in found.notes[-1]


@pytest.mark.parametrize(
    ("cells", "deals"),
    [("7 7 7 7 8 8", ["7", "7", "8"]), ("7 - - - 8 -", ["7", "7", "8"]), ("7.0 7.0 NaN NaN 7 7", ["7", None, "7"])],
)
def test_a_deal_is_written_on_each_row_or_once_for_merged_cells(read, cells, deals):
    lines = [f"{row // 2},{'ab'[row % 2]},{row % 2},{deal.strip('-')}" for row, deal in enumerate(cells.split())]
    assert [result.deal for result in read("\n".join(["match,bot,rank,deal", *lines])).results] == deals


def test_a_seat_column_puts_each_match_in_order(read):
    found = read("match,bot,rank,seat\n1,a,1,2\n1,b,2,1\n")
    assert (found.results, found.seated) == ([Result(("b", "a"), (2, 1))], True)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("match,bot,rank,seat\n1,a,1,home\n1,b,2,away\n", "the seat column is left out"),
        ("match,bot,rank\n1,a,1\n1,a,2\n1,b,3\n", "line 3: the bot 'a' is in the match '1' a second time"),
        (two_bots("O'Neil", "O\u2019Neil"), "line 3: .* only by punctuation"),
        (PLAIN + "Total,,5\n", "line 6 is left out, as a total"),
        (PLAIN.replace("bot", "Team"), "the column 'Team' is read as bot"),
    ],
)
def test_what_is_assumed_is_noted(read, content, note):
    assert re.match(note, *read(content).notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no header"),
        ("Cup\nmatch,bot,time\n1,a,3\n", "line 2: the header must name .* but has 'match', 'bot', 'time'"),
        ("match,bot,rank,Rank\n", "line 1: columns 3 .* and 4 .* could both be the rank"),
        (PLAIN + "3,Smith, J,1\n", "line 6: has 4 cells, and the header has 3"),
        ("match,bot,score\n1,a,1,5\n1,b,2,5\n", "line 2: has 4 cells"),
        (PLAIN + "3,a,DNF\n3,b,1\n", "line 6: the rank 'DNF' is not a number"),
        (PLAIN + "3,a,1²\n3,b,1\n", "line 6: the rank '1²' is not a number"),
        (PLAIN + "3,a,01.05.2024\n3,b,1\n", "line 6: the rank '01.05.2024' is not a number"),
        (PLAIN + "3,a,1\n3,b\n", "line 7: the rank is empty"),
        (PLAIN + "3,,1\n3,b,2\n", "line 6: the bot is empty"),
        (PLAIN + ",a,1\n", "line 6: the match is empty"),
        (PLAIN + "3,a,1\n", "line 6: the match '3' has only one row"),
        (PLAIN + PLAIN, "line 7: the bot 'Zoë' is in the match '1' a second time, and that match's rows lie apart"),
        (PLAIN + "3;a;1\n3;b;2\n", "line 6: '3;a;1' is not parted by ','"),
        (PLAIN + "Round two\n3,a,1\n3,b,2\n", "line 6: 'Round two' is not a result"),
        ('match,bot,rank,note\n1,a,1,\n1,b,2,"oops\n2,a,1,\n2,b,2,\n', "line 3: a quote .* takes in the rows below"),
        (PLAIN + '3,"' + "x" * 200_000, "line 6: a cell is far too long"),
        ("match,bot,rank,deal\n1,a,1,5\n1,b,2,6\n", "line 3: the match '1' is on the deal '6' here, and on '5'"),
        (PLAIN.replace("2,Z", "1.23457E+11,Z"), "line 5: .* was rounded by a spreadsheet"),
        (two_bots("ada", "ADA"), "line 3: the bot 'ADA' differs from 'ada' on line 2 only by case"),
        (two_bots("Zoë", "Zoe\u0308"), r"line 3: the bot 'Zoe\\u0308' differs from 'Zo\\xeb'"),
        (two_bots("a", "\x1b[31mb"), r"line 3: the bot's name holds the control character U\+001B"),
        (two_bots("a", "#NAME?"), "line 3: .* a spreadsheet's error"),
        (PLAIN.encode() + "3,Zoë,1\n".encode("cp1252"), "line 6 is not UTF-8"),
        (b"PK\x03\x04\x14\x00\xff", "is not plain text.* save a workbook as CSV"),
        (PLAIN + "\0" * 9, "is not plain text, or is damaged"),
        (PLAIN.replace(",", " "), "line 1: the header must .* parted by commas, semicolons or tabs"),
        ('match,bot,rank\n"1",1,a,1\n"2",1,b,2\n', "line 2: has 4 cells, and the header has 3; name every column"),
        (PLAIN.encode("utf-16")[:-1], "is not plain text, or is damaged"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(ResultsFileError, match=rf"results\.csv: {message}"):
        read(content)


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"encoding": "ascii"}, {"decimal": ";"}])
def test_an_option_that_does_not_fit_is_refused(read, options):
    with pytest.raises(ResultsFileError, match=next(iter(options.values()))):
        read(PLAIN, **options)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (reader, "MOST_BYTES"),
        (reader, "MOST_LINES"),
        (rows, "_MOST_SPELLINGS"),
        (labels, "MOST_BOTS"),
        (tables, "MOST_MATCHES"),
        (tables, "MOST_SEATS"),
        (tables, "MOST_PAIRS"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(ResultsFileError, match="the limit"):
        read(PLAIN)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-x", "@bot", "'tis", "'=x", "''", '="a"', "007", "NA", "total", "#1"])
def test_a_name_written_for_a_spreadsheet_is_no_formula_and_reads_back(read, name):
    file = io.StringIO()
    csv.writer(file).writerows([("bot", "match", "rank"), (as_text(name), 1, 1), ("other", 1, 2)])
    assert as_text(name)[0] not in "=+-@"
    assert read(file.getvalue()).results[0].bots == (name, "other")


def test_an_apostrophe_that_escapes_nothing_is_part_of_the_name():
    assert [from_text(cell) for cell in ("'tis", "'")] == ["'tis", "'"]


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.sampled_from([PLAIN, "match;bot;score;deal;seat\n1;a;1,5;x;0\n1;b;2.000;x;1\n2;b;3;y;0\n2;a;4;y;1\n"]),
    st.lists(st.tuples(st.integers(0, 80), st.integers(0, 3), st.sampled_from([*b'",;\n\r\0\xff\xe9 1.-#']))),
)
def test_a_damaged_file_gives_whole_matches_or_the_documented_error(read, text, edits):
    content = bytearray(text.encode())
    for place, length, byte in edits[:4]:
        content[place : place + length] = [byte]
    try:
        results = read(bytes(content)).results
    except ResultsFileError:
        results = []
    assert all(2 <= len(result.bots) == len(result.ranks) and min(result.ranks) == 1 for result in results)


WON_LOST_DRAWN = [Result(("Zoë", "José"), ranks) for ranks in ((1, 2), (2, 1), (1, 1))]


def by_match(header, *results):
    return "\n".join([header, *(f"Zoë,José,{result}" for result in results)])


@pytest.mark.parametrize(
    "content",
    [
        by_match("home_team,away_team,home_score,away_score", "2,0", "9,10", "1,1", ","),
        by_match("HomeTeam,AwayTeam,FTHG,FTAG,FTR", "2,0,H", "0,1,A", "1,1,D"),
        by_match("Player 1,Player 2,Player 1 Score,Player 2 Score", "2,0", "-1,0", "1.0,1"),
        by_match("bot1,bot2,rank1,rank2", "1st,2nd", "2,1", "1,1"),
        by_match("White,Black,Result,WhiteElo", "1-0,9", "0\u20131,9", "1/2-1/2,9"),
        by_match("white,black,result", "white wins", "Black", "½-½"),
        by_match("p1,p2,result", "1", "0", "0.5"),
        by_match("home,away,result", "1", "2", "X"),
        by_match("team_a,team_b,outcome", "W", "loss", "2:2"),
        by_match("model_a,model_b,winner", "model_a", "model_b", "tie (bothbad)"),
        by_match("player1,player2,winner,score1,score2", "zoë,3,3", "José,3,3", "Draw,3,3"),
        "Our league\n\n"
        + by_match("home,away,result", "3-1", "0-1").replace(",", ";")
        + "\nhome;away;result\n Zoë ;José;0-0",
    ],
)
def test_a_row_for_each_match_is_read_with_its_draws_and_its_seats(read, content):
    found = read(content)
    assert (found.results, found.seated) == (WON_LOST_DRAWN, True)


def test_a_winner_and_a_loser_have_no_seats_and_are_read_by_name(read):
    found = read("winner_id,loser_id,winner_name,loser_name,winner_rank,loser_rank,draw\n1,2,a,b,9,1,\n2,1,b,a,1,9,Yes")
    assert (found.results, found.seated) == ([Result(("a", "b"), (1, 2)), Result(("b", "a"), (1, 1))], False)


def test_a_bot_may_have_the_name_of_its_column(read):
    assert [it.bots for it in read("winner,loser\nada,loser\nWinner,Loser\nThanks to all").results] == [
        ("ada", "loser")
    ]


def test_a_row_may_have_any_number_of_bots_and_a_deal(read):
    found = read("deal,p1,p2,p3,score1,score2,score3\n7,a,b,c,1,3,2\n7,b,a,,5,4,")
    assert found.results == [Result(("a", "b", "c"), (3, 1, 2), "7"), Result(("b", "a"), (1, 2), "7")]


@pytest.mark.parametrize(
    ("heading", "cells", "ranks"),
    [
        ("Position", "1 2 3", (1, 2, 3)),
        ("Final pos.", "1st =2 =2", (1, 2, 2)),
        ("Result", "win draw loss", (1, 2, 3)),
        ("won", "TRUE false false", (1, 2, 2)),
        ("Position", "north east south", (1, 2, 2)),
    ],
)
def test_a_column_that_looks_like_the_rank_breaks_ties_in_the_scores(read, heading, cells, ranks):
    rows = (f"1,{bot},{score},{cell}" for bot, score, cell in zip("abc", "300", cells.split(), strict=True))
    assert read("\n".join([f"match,bot,points,{heading}", *rows])).results[0].ranks == ranks


def test_the_name_rank_settles_which_column_counts_and_position_will_do_alone(read):
    found = read("match,bot,position,rank\n1,a,1,2\n1,b,2,1")
    assert (found.results[0].ranks, found.notes) == (
        (2, 1),
        ("the column 'position' is left out, since another is called rank",),
    )
    assert read("match,bot,position\n1,a,2\n1,b,1").results[0].ranks == (2, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("match,bot,score,position\n1,a,70,1\n1,b,72,2", "line 2: the column 'position' .* another order than 'score'"),
        ("match,bot,place,position\n1,a,1,1\n1,b,1,2", "line 3: the column 'position' .* another order than 'place'"),
        ("match,bot,score,pos\n1,a,1,1\n1,b,0,DNF", "line 3: the column 'pos' looks like the rank, but has 'DNF'"),
        (by_match("p1,p2,winner", "1", "0"), "line 3: the result 0 could be a loss"),
        (by_match("p1,p2,result", "0.5", "2", "0"), "line 4: the result 0 could be a loss"),
        (by_match("p1,p2,winner", "Zoë", ""), "line 3: the result '' does not say who won"),
        (by_match("white,black,result", "01-Jan"), "line 2: the result '01-Jan' does not say who won"),
        ("home,away,winner\nada,draw,draw", "line 2: the result 'draw' could be a bot's name or a result"),
        (by_match("p1,p2,score1,score2", "1,"), "line 2: the score is empty"),
        (by_match("p1,p2,score1,score2,rank1,rank2"), "line 1: the scores and the ranks could both say who won"),
        (by_match("winner,loser,winner_score,loser_score", "1,1"), "line 2: .* same score; add a column draw"),
        ("winner,loser\nada,bob\nbob,", "line 3: the bot is empty"),
        ("winner,loser\n,bob", "line 2: the bot is empty"),
        (by_match("winner,loser,draw", "maybe"), "line 2: 'maybe' does not say whether it was a draw"),
        ('[Event "Cup"]\n[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 1-0', "is a PGN file"),
        ('[\n  {"match": 1, "bot": "a", "rank": 1}\n]', "is JSON"),
        ("<!DOCTYPE html><table>", "is a web page"),
        ('name = "Cup"\n[[bots]]\nname = "a"', "is a tournament file"),
        ("place,bot,elo,wins\n1,a,100,3", "seems to be a table of standings"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_a_guess_that_would_change_a_rating_is_asked_about_and_another_kind_of_file_is_named(read, content, message):
    with pytest.raises(ResultsFileError, match=rf"results\.csv: {message}"):
        read(content)
