"""A published export must pass the audit of every later release. `fixtures/` has one of each version, never remade."""

import tarfile
from pathlib import Path

import pytest

from hustings_tournament.export.layout import VERSION
from tests.tournament.export.test_audit import failed, unchecked


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_export_of_each_version_still_passes(tmp_path, version):
    """It is a Swiss with strikes, a forfeit, a walkover, a baseline, a ruling and, from 2, processor times."""
    with tarfile.open(Path(__file__).with_name("fixtures") / f"version-{version}.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    assert failed(tmp_path) == {}
    assert unchecked(tmp_path).keys() == {"secrets"}
