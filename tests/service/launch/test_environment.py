import json
import os
import socket
import sys

import pytest

from hustings_service.errors import SetupError
from tests.service.command import hustings, write_cup
from tests.service.launch.scripts import RANDOM, kinds, script
from tests.service.rig import running, write_toml

DUMP = "import json, os; open({!r}, 'w').write(json.dumps(dict(os.environ)))"


async def test_a_bot_and_its_build_get_only_the_variables_that_the_file_names(tmp_path, monkeypatch):
    monkeypatch.setenv("CLOUD_KEY", "s3cret")
    monkeypatch.setenv("HUSTINGS_TOKEN", "the organiser's s3cret")
    monkeypatch.setenv("https_proxy", "http://me:s3cret@127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "localhost")
    monkeypatch.setenv("MODEL_KEY", "for ada")
    for name in ("ada", "bob"):
        script(tmp_path, name, before=DUMP.format("play"))
        build = ["python", "-c", DUMP.format("build")]
        write_toml(tmp_path / name / "bot.toml", {"build": build, "command": "python bot.py"})
    bots = {"ada": {"folder": "ada", "env": ["MODEL_KEY"]}, "bob": {"folder": "bob"}}
    async with running(tmp_path, bots, cores=1) as rig:
        await rig.finish()
    seen = {f"{bot} {job}": json.loads((tmp_path / bot / job).read_text()) for bot in bots for job in ("play", "build")}
    assert "s3cret" not in json.dumps(seen)
    assert [job for job in seen if seen[job].get("MODEL_KEY") == "for ada"] == ["ada play", "ada build"]
    assert [job for job in seen if "no_proxy" in seen[job]] == ["ada build", "bob build"]
    assert [job for job in seen if "HUSTINGS_TOKEN" in seen[job]] == ["ada play", "bob play"]
    assert seen["ada play"]["HUSTINGS_TOKEN"] != seen["bob play"]["HUSTINGS_TOKEN"]


async def test_a_variable_to_pass_on_must_be_set(tmp_path, monkeypatch):
    monkeypatch.delenv("MODEL_KEY", raising=False)
    with pytest.raises(SetupError, match="bot 'ada': env names MODEL_KEY, which is not set"):
        async with running(tmp_path, {"ada": RANDOM | {"env": ["MODEL_KEY"]}, "bob": RANDOM}):
            pass


@pytest.mark.tools
async def test_a_wrapper_goes_before_the_build_and_the_command_and_is_told_the_folder_and_socket(tmp_path):
    note = 'echo "$1|$2|$HUSTINGS_ADDRESS|$3" >> ../wrapped; shift 2; exec "$@"'
    script(tmp_path, "ada")
    write_toml(tmp_path / "ada" / "bot.toml", {"build": "true", "command": "python bot.py"})
    wrapper = ["sh", "-c", note, "wrapper", "{folder}:/bot", "{socket}"]
    async with running(tmp_path, {"ada": {"folder": "ada"}, "bob": RANDOM}, cores=1, wrapper=wrapper) as rig:
        await rig.finish()
    build, play = [line.split("|") for line in (tmp_path / "wrapped").read_text().splitlines()]
    assert kinds(rig, "ada") == [[], []]
    assert build == [f"{tmp_path / 'ada'}:/bot", play[1], "", "true"]
    assert play == [f"{tmp_path / 'ada'}:/bot", play[1], f"unix://{play[1]}", "python"]


@pytest.mark.tools
def test_spaces_accents_and_a_dead_proxy_are_no_trouble(tmp_path):
    folder, temporary = tmp_path / "Coupe d'été 100%", tmp_path / "fichiers à jeter"
    temporary.mkdir()
    script(folder, "le bot de Zoé", before="print('prête')")
    launcher = folder / "le bot de Zoé" / "démarre moi"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" bot.py\n')
    launcher.chmod(0o755)
    write_toml(launcher.with_name("bot.toml"), {"command": '"./démarre moi"', "build": ["touch", "déjà vu"]})
    bots = {"Zoé / 李": {"folder": "le bot de Zoé", "env": ["http_proxy", "grpc_proxy"]}, "bob": RANDOM}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        variables = dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy"], proxy) | {"no_proxy": "", "NO_PROXY": ""}
        variables |= {"TMPDIR": str(temporary), "LC_ALL": "C"}
        cup = write_cup(folder, bots, name="Été", cores=1)
        done = hustings("run", cup, "--json", "--data", folder / "mes données", env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    assert [(row["matches"], row["forfeits"]) for row in json.loads(done.stdout)["standings"]] == [(2, 0)] * 2
    assert (folder / "mes données/logs/Été/Zoé %2F 李/start.log").read_text(encoding="utf-8") == "prête\n"
    assert launcher.with_name("déjà vu").exists()
