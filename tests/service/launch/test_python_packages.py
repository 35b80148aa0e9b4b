"""Each submission's own Python, and what is installed in it."""

import contextlib
import functools
import http.server
import importlib.metadata
import socket
import threading
import zipfile

import pytest

from hustings_service.errors import PlayError
from hustings_service.launch.archives import SubmissionError
from hustings_service.launch.python_packages import read_requirements
from tests.service.launch.scripts import RANDOM, kinds, log_of, script, seen_by, submission
from tests.service.rig import running, write_toml

VERSION = "print(json.dumps(__import__('openings').VERSION if __import__('importlib.util').util.find_spec('openings') else None))"  # noqa: E501


def wheel(folder, version, name="openings", needs=""):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = {version}")
        requires = f"Requires-Dist: {needs}\n" * bool(needs)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


def asking(folder, name, requirements, **more):
    submission(folder, name, before=VERSION, files={"requirements.txt": requirements} | more.pop("files", {}), **more)


@contextlib.contextmanager
def index_of(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (b"numpy>=2  # for the tables\n\n# torch\nNumPy [fast]\n", ["numpy>=2", "NumPy[fast]"]),
        ("a==1\r\nb==2\r\n".encode("utf-16"), ["a==1", "b==2"]),
        (b"a==1 \\\n  --hash=sha256:00 \\\n  --hash=sha256:11\n", ["a==1"]),
        (b"a; sys_platform == 'amiga'\nb; python_version >= '3'", ["b"]),
        (b"hustings==0.1.0\nHustings @ file:///C:/me/hustings\n-e git+https://example.org/h.git#egg=hustings", []),
        (b"--extra-index-url https://example.org\n-f .\nsix @ file:///conda/six_1/work", ["six"]),
    ],
    ids=["comments", "PowerShell", "hashes", "markers", "pip freeze", "other sources"],
)
def test_requirements_are_read_as_tools_write_them_and_choose_no_source(tmp_path, content, wanted):
    (tmp_path / "requirements.txt").write_bytes(content)
    assert read_requirements(tmp_path) == wanted


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("-r /etc/passwd", "has the line '-r /etc/passwd'; write each package's name"),
        ("git+https://example.org/a.git", "has the line"),
        (".", "has the line"),
        ("own.tar.gz", "names the file 'own.tar.gz'"),
        ("a;" + "(" * 290, "has the line"),
        ("a" * 301, "a line of over 300 characters"),
        ("a\n" * 301, "has 301 requirements, and the limit is 300"),
        ("#" * 300_000, "requirements.txt: is larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_requirement_that_is_more_than_a_name_and_a_version_is_refused(tmp_path, content, said):
    (tmp_path / "requirements.txt").write_text(content)
    with pytest.raises(SubmissionError, match=said):
        read_requirements(tmp_path)


@pytest.mark.tools
async def test_each_submission_has_its_own_packages_and_one_that_cannot_be_had_is_named(tmp_path, class_of):
    for version in (1, 2):
        wheel(tmp_path / "wheels", version)
    wheel(tmp_path / "wheels", 1, "endings", needs="openings==2")
    impostor = {"pip/__init__.py": "", "pip/__main__.py": "raise SystemExit('its own pip ran')"}
    asking(tmp_path, "old", "openings==1\nnumpy", files=impostor)
    asking(tmp_path, "new", "openings", build="pip install -r requirements.txt")
    asking(tmp_path, "none", "")
    asking(tmp_path, "lacking", "openings\nno-such-package>=3")
    asking(tmp_path, "torn", "openings==1\nendings")
    async with running(tmp_path, {}, builds={"packages": "wheels"}, **class_of) as rig:
        await rig.finish(150)
    assert [seen_by(tmp_path, name) for name in ("old", "new", "none")] == [1, 2, None]
    unbuilt = rig.run.schedule.tournament.unbuilt
    assert unbuilt.keys() == {"lacking", "torn"}
    assert "needs the package no-such-package>=3, which is not among the wheels" in unbuilt["lacking"]
    assert "openings==1, which cannot be installed together" in unbuilt["torn"]
    assert log_of(tmp_path, "new", "build").count("openings") >= 2
    assert not list(importlib.metadata.distributions(name="openings"))


@pytest.mark.tools
async def test_with_no_source_allowed_a_submission_has_just_what_is_installed(tmp_path, class_of):
    asking(tmp_path, "ada", "numpy==0.1\n-e /home/ada/course\nscipy")
    asking(tmp_path, "bob", "openings")
    async with running(tmp_path, {"cy": RANDOM}, **class_of) as rig:
        await rig.finish()
    assert kinds(rig, "ada") == [[], []]
    assert log_of(tmp_path, "ada", "build").startswith("[hustings] it asks for numpy==0.1, and has this event's numpy ")
    assert rig.run.schedule.tournament.unbuilt == {
        "bob": "its requirements.txt needs the package openings, but this event allows none (builds.packages)"
    }


@pytest.mark.tools
async def test_an_index_serves_the_installer_but_not_the_build_and_its_silence_blames_no_one(tmp_path, class_of):
    wheel(tmp_path / "index" / "openings", 3)

    async def run(index):
        call = f"import socket; print('reached', socket.socket().connect_ex(('127.0.0.1', {index[17:]})) == 0)"
        asking(tmp_path, "ada", "openings", build=["python", "-c", call])
        async with running(tmp_path, {"bob": RANDOM}, builds={"packages": index}, name=index[17:], **class_of) as rig:
            await rig.finish()
        return (tmp_path / "data" / "logs" / index[17:] / "ada").joinpath

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(PlayError, match="cannot be reached"):
            await run(f"http://127.0.0.1:{closed.getsockname()[1]}")
    with index_of(tmp_path / "index") as index:
        log = await run(index)
    assert (log("start.log").read_text(), log("build.log").read_text().splitlines()[-1]) == ("3\n", "reached False")


@pytest.mark.tools
@pytest.mark.parametrize("copied", [True, False])
async def test_even_with_no_sandbox_what_a_build_installs_is_for_its_bot_alone(tmp_path, copied):
    script(tmp_path, "ada", before=VERSION)
    build = ["pip", "install", "--no-index", str(wheel(tmp_path / "wheels", 4))]
    write_toml(tmp_path / "ada" / "bot.toml", {"build": build, "command": "python bot.py"})
    bots = {"ada": {"folder": "ada", "copied": copied}, "bob": script(tmp_path, "bob", before=VERSION)}
    async with running(tmp_path, bots, sandbox="none") as rig:
        await rig.finish()
    assert (seen_by(tmp_path, "ada"), seen_by(tmp_path, "bob")) == (4, None)
    assert not list(importlib.metadata.distributions(name="openings"))
