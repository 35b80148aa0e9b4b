"""The build's steps: generate the gRPC stubs, and compile the engine and the referee's path of a move."""

import os
import runpy
import sys
from importlib.resources import files
from pathlib import Path

from Cython.Build import cythonize
from grpc_tools import protoc
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

ENGINE = Path("engine")
# C types come from the .pxd files, so that annotations can stay ordinary Python for mypy.
AS_PYTHON = {"language_level": 3, "annotation_typing": False, "auto_pickle": False}
AS_C = {
    **AS_PYTHON,
    "infer_types": True,
    # Input is checked before it reaches an array, and the tests check every index by running uncompiled.
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
}
ROOTS = {ENGINE: (AS_C, "-O3"), Path("proto"): (AS_PYTHON, "-O1"), Path("service"): (AS_PYTHON, "-O1")}
"""How each folder's modules are compiled. Those that handle what bots send keep all of Python's checks."""


def generate_stubs() -> None:
    """Write the Python for each .proto file beside it."""
    protos = sorted(path.as_posix() for path in Path("proto").rglob("*.proto"))
    outputs = [f"--{kind}_out=proto" for kind in ("python", "pyi", "grpc_python")]
    if protos and protoc.main(["protoc", "-Iproto", f"-I{files('grpc_tools') / '_proto'}", *outputs, *protos]):
        raise SystemExit("protoc could not compile the protocol")


def generate_constants() -> None:
    """Write each codes.py again as a C enum, which the compiler can fold and switch on."""
    for source in ENGINE.rglob("codes.py"):
        constants = [f"    {name} = {value}\n" for name, value in runpy.run_path(str(source)).items() if name.isupper()]
        text = "".join(["# Generated from codes.py by setup.py.\ncdef enum:\n", *constants])
        target = source.with_suffix(".pxd")
        if not target.exists() or target.read_text() != text:
            target.write_text(text)


def extensions() -> list[Extension]:
    """Return a C extension for each module that has a .pxd, but for those whose .pxd is all the C there is."""
    modules = []
    for root, (_, level) in ROOTS.items():
        flags = {"win32": [], "linux": [level, "-g0", "-fno-plt"]}.get(sys.platform, [level, "-g0"])
        for path in sorted(root.rglob("*.pxd")):
            if path.stem not in ("_native", "arrays", "codes", "vectors"):
                name = ".".join(path.relative_to(root).with_suffix("").parts)
                modules.append(Extension(name, [path.with_suffix(".py").as_posix()], extra_compile_args=flags))
    return modules


def translate(modules: list[Extension]) -> None:
    """Write each module as C, and make that its source."""
    sources = {}
    for root, (directives, _) in ROOTS.items():
        translated = cythonize(
            [module for module in modules if Path(module.sources[0]).is_relative_to(root)],
            # Cython misses a change to a .pxd that is reached as `from package cimport module`.
            force=True,
            nthreads=os.cpu_count(),
            build_dir="build/cython",
            include_path=list(map(str, ROOTS)),
            compiler_directives=directives,
        )
        sources |= {each.name: each.sources for each in translated}
    for module in modules:
        module.sources = sources[module.name]


class BuildAllOrNone(build_ext):
    """Compiles in parallel. With no C compiler it leaves the engine as Python, which warns when it is imported."""

    def build_extensions(self) -> None:
        self.parallel = os.cpu_count()
        probe = Path(self.build_temp, "probe.c")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text("#include <Python.h>\n")
        try:
            self.compiler.compile([str(probe)], output_dir=self.build_temp)
        except (CCompilerError, ExecError, PlatformError, OSError) as error:
            self.warn(f"no working C compiler with Python's headers ({error}); the engine will run uncompiled")
            self.extensions = []
        else:
            # Not sooner, since an installer runs this file two or three times to build once.
            translate(self.extensions)
            super().build_extensions()

    def run(self) -> None:
        super().run()
        self.distribution.ext_modules = self.extensions


if __name__ == "__main__":
    generate_stubs()
    generate_constants()
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildAllOrNone})
