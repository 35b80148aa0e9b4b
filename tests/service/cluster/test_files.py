import tarfile
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from hustings_service.cluster import transfer
from hustings_service.cluster.messages import BotUnfitError, LogFile
from hustings_service.cluster.transfer import Parcels
from hustings_service.launch.build_cache import BuildCache
from hustings_tournament.tournament import Builds, Entrant


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def bot_in(folder, **keys):
    return Entrant(name="ada", kind="command", command=("x",), cwd=folder, **keys)


@pytest.mark.parametrize("build", [None, ("make",)])
async def test_a_parcel_lacks_the_organisers_files_and_what_is_tied_to_this_machine(tmp_path, build):
    own, built = ["BZh.py", "café/книга", "with space"], ["build/CMakeCache.txt", "target/CACHEDIR.TAG"]
    write(tmp_path / "top", *own, *built, "cup.toml", "keys/a.env", "state/hustings.db", ".venv/pyvenv.cfg", ".git/x")
    (tmp_path / "link").symlink_to(tmp_path / "top")
    private = [tmp_path / "link" / name for name in ("cup.toml", "keys", "state")]
    parcels = Parcels(tmp_path / "top" / "state", Builds())
    parcel = await parcels.of(bot_in(tmp_path / "top", build=build), private)
    with tarfile.open(parcel.archive) as archive:
        assert sorted(it.name for it in archive if it.isfile()) == sorted(own if build else own + built)
    assert BuildCache(tmp_path / "node", Builds()).receive(parcel.archive).content_hash == parcel.content_hash
    write(tmp_path / "top", "edited")
    assert await parcels.of(bot_in(tmp_path / "top", build=build), private) == parcel
    await parcels.close()
    assert not parcel.archive.exists()


async def test_the_organiser_is_told_of_a_link_that_is_left_behind(tmp_path):
    write(tmp_path, "weights", "ada/bot.py")
    (tmp_path / "ada" / "weights").symlink_to(tmp_path / "weights")
    parcels = Parcels(tmp_path / "data", Builds())
    with capture_logs() as lines:
        await parcels.of(bot_in(tmp_path / "ada"), ())
    await parcels.close()
    assert [(line["bot"], "weights" in line["first"]) for line in lines] == [("ada", True)]


async def test_a_folder_that_is_too_large_or_is_the_whole_home_is_not_sent(tmp_path, monkeypatch):
    write(tmp_path / "home" / "bot", "a", "b")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    parcels = Parcels(tmp_path / "data", Builds(files=1))
    for folder, cause in (("home/bot", "builds.files"), ("home", "whole home folder"), (".", "whole home folder")):
        with pytest.raises(BotUnfitError, match=cause):
            await parcels.of(bot_in(tmp_path / folder), ())


def test_a_log_is_sent_whenever_it_has_grown_and_removed_only_once_it_is_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "SETTLING_SECONDS", 0.0)
    write(tmp_path, "ada/match-1.log", "ada/build.log")
    collector, log, still_open = transfer.Collector(tmp_path), tmp_path / "ada/match-1.log", {"ada": ["match-1"]}
    assert collector.collect(["ada"], still_open) == [LogFile("ada", "match-1", b"ada/match-1.log")]
    assert collector.collect([], still_open) == []
    log.write_text("more")
    assert collector.collect([], {}) == [LogFile("ada", "match-1", b"more")]
    assert (collector.collect([], {}), log.exists()) == ([], False)


def test_a_packages_digest_follows_its_code_and_not_its_place_or_line_ends(tmp_path, monkeypatch):
    digests = []
    for place, code in (("a", b"x = 1\n"), ("b", b"x = 1\r\n"), ("c", b"x = 2\n")):
        write(tmp_path / place, "some_game/__init__.py", f"some_game/{place}.so")
        Path(tmp_path, place, "some_game/rules.py").write_bytes(code)
        monkeypatch.syspath_prepend(tmp_path / place)
        digests.append(transfer._digest.__wrapped__("some_game"))
    assert digests[0] == digests[1] != digests[2]
