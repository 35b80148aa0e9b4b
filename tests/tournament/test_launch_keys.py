import os

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hustings_tournament.names import file_name
from hustings_tournament.spec import TournamentFileError
from tests.tournament.samples import builtins, cup

SEALED = {"sandbox": "bubblewrap", "fresh_process": True}
COMMAND = {"command": "python bot.py"}


def field(**keys):
    return [*builtins("a"), {"name": "ada", **keys}]


def test_by_default_a_command_is_unconfined_and_has_no_caps():
    tournament = cup(bots=field(**COMMAND))
    ada = tournament.bots[1]
    assert (tournament.sandbox, tournament.fresh_process, tournament.max_crashes) == (None, False, 3)
    assert (ada.memory, ada.env, ada.network, ada.wrapper) == (None, (), False, ())


@pytest.mark.parametrize(
    ("keys", "own", "confined"),
    [
        ({}, {}, ["ada"]),
        ({"sandbox": "none"}, {}, []),
        ({"wrapper": "jail"}, {}, []),
        ({}, {"wrapper": "jail"}, []),
        ({}, {"sandbox": "none"}, []),
        ({"sandbox": "none"}, {"sandbox": "bubblewrap"}, ["ada"]),
        ({"sandbox": "bubblewrap", "wrapper": "nice"}, {}, ["a", "ada", "own"]),
    ],
)
def test_a_submission_is_confined_unless_the_file_opts_out(keys, own, confined):
    bots = [*field(folder=".", copied=True, **own), {"name": "own", **COMMAND}, {"name": "far", "remote": True}]
    tournament = cup(bots=bots, **keys)
    assert [bot.name for bot in tournament.bots if tournament.confines(bot)] == confined


@pytest.mark.parametrize(
    ("keys", "protocol"),
    [
        ({}, "stdio"),
        ({"protocol": "grpc"}, "grpc"),
        ({"copied": True}, None),
        ({"copied": True, "protocol": "grpc"}, "grpc"),
    ],
)
def test_a_tables_protocol_comes_before_the_folders_which_a_copy_has_yet_to_read(tmp_path, keys, protocol):
    (tmp_path / "bot.toml").write_text('command = "./bot"\nprotocol = "stdio"\n')
    assert cup(bots=field(folder=str(tmp_path), **keys)).bots[1].protocol == protocol


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"remote": True, "protocol": "stdio"}, "only with command or folder"),
        (COMMAND | {"protocol": "stdin"}, "stdio"),
    ],
)
def test_a_protocol_that_cannot_be_is_refused(keys, said):
    with pytest.raises(TournamentFileError, match=said):
        cup(bots=field(**keys))


def test_a_seed_is_warned_of_for_a_submission_as_for_a_remote_bot():
    [warning] = cup(bots=field(folder=".", copied=True), seed=1).warnings
    assert "a submission (ada) could work out every deal" in warning


@pytest.mark.parametrize(
    ("written", "size"), [("64MiB", 64 << 20), ("1.5 GiB", 3 << 29), ("500mb", 500 * 10**6), ("1024GiB", 1 << 40)]
)
def test_memory_is_read_with_its_unit(written, size):
    assert [bot.memory for bot in cup(memory=written).bots] == [size] * 3


def test_a_bots_own_memory_and_wrapper_replace_the_files_which_spare_those_they_do_not_suit():
    own = {"name": "own", **COMMAND, "memory": "2GiB", "wrapper": ["nice"], "env": ["KEY"], "network": True}
    bots = [*field(**COMMAND), own, {"name": "far", "remote": True}]
    tournament = cup(bots=bots, memory="1GiB", wrapper="jail '{folder}'")
    assert [(bot.memory, bot.wrapper, bot.env, bot.network) for bot in tournament.bots] == [
        (1 << 30, (), (), False),
        (1 << 30, ("jail", "{folder}"), (), False),
        (2 << 30, ("nice",), ("KEY",), True),
        (None, (), (), False),
    ]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"memory": 1024}, 'memory must be a size such as "512MiB"'),
        ({"memory": "1G"}, 'memory must be a size such as "512MiB"'),
        ({"memory": "63MiB"}, 'memory must be from "64MiB" to "1024GiB"'),
        ({"memory": "1025GiB"}, 'memory must be from "64MiB" to "1024GiB"'),
        ({"sandbox": "bublewrap"}, "did you mean 'bubblewrap'"),
        ({"processes": 15}, "processes must be a whole number from 16"),
        ({"builds": {"packages": "https://me:s3cret@mirror.example"}}, "has an address with a password"),
        ({"builds": {"packages": "weels"}}, "builds.packages is 'weels', but there is no folder"),
        ({"bots": field(remote=True, sandbox="none")}, "has sandbox, which is only"),
        ({"sandbox": True}, "sandbox cannot be"),
        ({"fresh_process": "yes"}, "fresh_process must be true or false"),
        ({"max_crashes": 0}, "max_crashes must be a whole number from 1"),
        ({"wrapper": []}, "wrapper must name a program"),
        ({"wrapper": "cd x && jail"}, "needs a shell"),
        ({"bots": field(**COMMAND, network="no")}, "network must be true or false"),
        ({"bots": field(**COMMAND, env="KEY")}, "env must list the names"),
        ({"bots": field(remote=True, memory="1GiB")}, "has memory, which is only for a bot that is launched"),
        ({"bots": field(remote=True, env=["KEY"])}, "has env, which is only"),
        ({"bots": field(remote=True, network=True)}, "has network, which is only"),
        ({"bots": field(remote=True, wrapper="nice")}, "has wrapper, which is only"),
    ],
)
def test_a_wrong_value_is_refused_with_what_would_be_right(keys, said):
    with pytest.raises(TournamentFileError) as caught:
        cup(**keys)
    assert said in str(caught.value)


@pytest.mark.parametrize("env", [["KEY=s3cret"], {"KEY": "s3cret"}, ["sk-s3cret"]])
def test_a_secret_that_is_written_into_env_is_refused_without_being_shown(env):
    with pytest.raises(TournamentFileError, match="without their values") as caught:
        cup(bots=field(**COMMAND, env=env))
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("keys", "ada", "duplicate"),
    [
        (SEALED, COMMAND, True),
        (SEALED | {"duplicate": False}, COMMAND, False),
        ({"sandbox": "bubblewrap"}, COMMAND, False),
        ({"fresh_process": True}, COMMAND, False),
        ({"fresh_process": True, "wrapper": "jail"}, COMMAND, False),
        (SEALED, COMMAND | {"network": True}, False),
        (SEALED, {"remote": True}, False),
        ({"fresh_process": True}, {"folder": ".", "copied": True}, True),
        ({"fresh_process": True, "sandbox": "none"}, {"folder": ".", "copied": True}, False),
    ],
)
def test_play_is_duplicate_by_default_only_if_no_bot_can_remember_a_deal(keys, ada, duplicate):
    tournament = cup(bots=field(**ada), **keys)
    assert (tournament.duplicate, tournament.warnings) == (duplicate, ())


@pytest.mark.parametrize(
    ("name", "spelt"),
    [("Zoé 2_b-c", "Zoé 2_b-c"), ("../x", "%2E%2E%2Fx"), ("a\\b:c", "a%5Cb%3Ac"), ("5%", "5%25"), ("Nul", "%4Eul")],
)
def test_a_file_name_is_readable_and_spells_out_what_is_unsafe(name, spelt):
    assert file_name(name) == spelt


NAMES = st.text(st.characters(codec="utf-8"), min_size=1, max_size=64)


@given(NAMES, NAMES, st.sampled_from(["", "李" * 60]))
def test_each_name_has_its_own_file_name_which_is_one_short_part_of_a_path(one, other, before):
    assume(one != other)
    spelt = file_name(before + one)
    assert spelt != file_name(before + other)
    assert len(os.fsencode(spelt)) <= 160
    assert set(spelt).isdisjoint('/\\.:*?"<>|\0')
