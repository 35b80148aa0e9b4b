import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hustings_tournament.spec import TournamentFileError, read_bot_file, split_command
from hustings_tournament.spec.commands import command


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" go run .\n", ("go", "run", ".")),
        ("go\xa0run 'a\xa0b'", ("go", "run", "a\xa0b")),
        ("python 'my bot.py' --tag=#1", ("python", "my bot.py", "--tag=#1")),
        (r"./my\ bot a\&b", ("./my bot", "a&b")),
        ('sh -c "make && ./bot > $LOG"', ("sh", "-c", "make && ./bot > $LOG")),
        ("java -cp lib/* Outer$Inner depth=3", ("java", "-cp", "lib/*", "Outer$Inner", "depth=3")),
    ],
)
def test_a_command_splits_at_spaces_outside_quotes(text, words):
    assert split_command(text, windows=False) == words


def test_on_windows_backslashes_and_apostrophes_are_kept():
    words = split_command(r""""C:\Program Files\py.exe" O'Neil\bot.py -cp "a;b\"""", windows=True)
    assert words == (r"C:\Program Files\py.exe", r"O'Neil\bot.py", "-cp", "a;b\\")


@pytest.mark.parametrize(
    "text",
    ["make && ./bot", "a|b", "bot >log", "a; b", "bot `x`", "bot $(x)", "bot $HOME", "DEPTH=3 ./bot", "make\n./bot"],
)
def test_what_only_a_shell_could_run_is_refused_with_the_fix(text):
    with pytest.raises(ValueError, match=r'needs a shell.*write \["sh", "-c", "'):
        split_command(text, windows=False)


def test_on_windows_the_fix_names_its_own_shell():
    with pytest.raises(ValueError, match=r'\["cmd", "/c", "a && b"\]'):
        split_command("a && b", windows=True)


def test_an_open_quote_is_refused():
    with pytest.raises(ValueError, match="never closed"):
        split_command('python "bot.py')


def test_a_text_that_is_far_too_long_is_refused_before_it_is_split():
    with pytest.raises(ValueError, match="longer than the limit of 8,000"):
        split_command('"' + "a" * 20_000)


def test_a_bot_file_has_room_for_the_two_longest_commands_and_not_much_more(tmp_path):
    text = f"command = '\"{'a' * 8000}\"'\nbuild = '{'b' * 8000}'\n"
    (tmp_path / "bot.toml").write_text(text, encoding="utf-16")
    assert read_bot_file(tmp_path).command == ("a" * 8000,)
    (tmp_path / "bot.toml").write_text(text.ljust(65_537))
    with pytest.raises(TournamentFileError, match=r"bot\.toml: is larger than the limit of 65,536 bytes"):
        read_bot_file(tmp_path)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab '\"\\&|$;#\né")))
def test_any_quoted_arguments_read_back(arguments):
    assert split_command(shlex.join(["bot", *arguments]), windows=False) == ("bot", *arguments)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (r'command = "build\bot.exe"', "write forward slashes"),
        (r'command = ["target\release\bot"]', "write forward slashes"),
        (r'command = "java -jar out\final.jar"', "write forward slashes"),
        (r'command = "\u001b[2J"', r"control character U\+001B in its program's name, '\\x1b\[2J'"),
        (r'command = ["\u009b2J"]', r"control character U\+009B"),
        (r'command = "\u202etob"', r"control character U\+202E"),
        (r'command = "bot \u009b2J > log"', r'write \["\w+", ".c", "bot \\u009b2J > log"]'),
        ('command = "bot"\nname = "Red Team"', r"belongs under a \[\[bots]] header"),
    ],
)
def test_a_likely_slip_in_a_bot_file_is_refused_with_the_fix(tmp_path, text, complaint):
    (tmp_path / "bot.toml").write_text(text)
    with pytest.raises(TournamentFileError, match=complaint):
        read_bot_file(tmp_path)


def test_a_command_of_more_words_than_a_sandbox_could_be_given_is_refused_even_if_they_are_empty():
    assert len(command(["bot", *[""] * 999])) == 1000
    with pytest.raises(ValueError, match="more than the limit of 1,000 words"):
        command(["bot", *[""] * 1000])
