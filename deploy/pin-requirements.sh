#!/bin/sh
# Pins the image's requirements afresh, to the newest that every Python which Hustings claims can use. It needs uv.
set -eu
cd "$(dirname "$0")/.."

pin() {
    list=$1
    shift
    pins=$(uv pip compile --quiet --no-header --no-annotate --python-version 3.11 --python-platform linux "$@")
    printf '%s\n' "# Written by deploy/pin-requirements.sh." "$pins" >"deploy/$list"
}

pin requirements.txt pyproject.toml --extra postgres
python3 -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' |
    pin requirements-build.txt -
