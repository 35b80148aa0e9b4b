"""What a wheel promises: the Pythons that it is for, and that it runs on any processor of its kind."""

import ast
import platform
import re
import shlex
import subprocess
import tomllib
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import hustings

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
# GCC's and Clang's -march=, -mcpu=, -mavx2 and the like; MSVC's; and Intel's.
MACHINE_FLAG = re.compile(r"(?<![\w-])(-m[a-z][\w.=-]+|[/-]arch:\w+|-xHost)")
# `tzcnt` is not here: compilers write it for any x86-64, since the older ones read it as `bsf`.
BEYOND_THE_BASELINE = re.compile(
    r"\t(v[a-z]\w+|popcnt|lzcnt|andn|bextr|bls[ir]|blsmsk|bzhi|pdep|pext|mulx|(?:sar|sh[lr]|ror)x|movbe"
    r"|pshufb|palignr|pmulld|pm(?:in|ax)(?:s[bd]|u[wd])|pmov[sz]x\w+|pblend\w+|p(?:insr|extr)[bdq]|ptest)\s"
)


def test_wheels_are_built_for_just_the_pythons_that_are_claimed():
    project = SETTINGS["project"]
    claimed = [int(minor) for minor in re.findall(r"Python :: 3\.(\d+)", " ".join(project["classifiers"]))]
    assert claimed == list(range(int(project["requires-python"].removeprefix(">=3.")), claimed[-1] + 1))
    assert SETTINGS["tool"]["cibuildwheel"]["build"] == [f"cp3{minor}-*" for minor in claimed]


def test_a_wheel_is_tested_by_tests_that_exist():
    named = [word for word in shlex.split(SETTINGS["tool"]["cibuildwheel"]["test-command"]) if ".py" in word]
    assert "tests/engine/test_registry.py" in named
    for path, _, test in (word.partition("::") for word in named):
        assert f"def {test}" in (ROOT / path).read_text(encoding="utf-8")


def test_a_change_to_any_compiled_module_has_it_built_again():
    watched = {path for key in SETTINGS["tool"]["uv"]["cache-keys"] for path in ROOT.glob(key["file"])}
    declarations = [path for root in ("engine", "proto", "service") for path in (ROOT / root).rglob("*.pxd")]
    compiled = [path for path in declarations if path.stem not in ("arrays", "codes")]
    assert len(compiled) > 30
    assert {path.with_suffix(suffix) for path in compiled for suffix in (".py", ".pxd")} - watched == set()


def test_no_setting_of_the_build_names_a_processor():
    build = ast.parse((ROOT / "setup.py").read_text(encoding="utf-8"))
    texts = [str(node.value) for node in ast.walk(build) if isinstance(node, ast.Constant)]
    texts += [str(SETTINGS["tool"]["cibuildwheel"])]
    sources = [*ROOT.glob(".github/workflows/*"), *ROOT.glob("engine/**/*.pxd"), *ROOT.glob("engine/**/_*.py")]
    texts += [path.read_text(encoding="utf-8") for path in sources]
    assert "-O3" in texts
    assert MACHINE_FLAG.findall(" ".join([*texts, "CFLAGS=-march=native"])) == ["-march=native"]


@pytest.mark.tools
@pytest.mark.skipif((platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="it reads x86-64 code")
def test_the_compiled_engine_uses_no_instruction_that_the_first_x86_64_lacks(tool, tmp_path):
    def newer_instructions(path):
        command = [tool("objdump"), "--disassemble", "--no-show-raw-insn", path]
        # A network's sums are compiled twice, and this copy is called only once the processor has been asked.
        code = re.sub(r"<hustings_add_rows_widely[^>\n]*>:\n(.+\n)*", "", subprocess.check_output(command, text=True))
        return set(BEYOND_THE_BASELINE.findall(code))

    (tmp_path / "tied.c").write_text("int count(unsigned bits) { return __builtin_popcount(bits); }")
    subprocess.run([tool("cc"), "-c", "-march=haswell", "tied.c"], cwd=tmp_path, check=True)
    assert newer_instructions(tmp_path / "tied.o") == {"popcnt"}
    modules = list(Path(hustings.__file__).parent.rglob(f"*{EXTENSION_SUFFIXES[0]}"))
    assert modules
    assert {path.name: found for path in modules if (found := newer_instructions(path))} == {}
