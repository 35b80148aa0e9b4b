"""Unpacking zip and tar files, of which nothing is trusted: not their endings, their names or their sizes."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, cast

from hustings.errors import quote
from hustings_service.launch.tree import CHUNK, SubmissionError, Tree
from hustings_tournament.tournament import Builds

_COMPRESSED: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\0": lzma.LZMAFile,
}
_FOREIGN = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, ValueError, LookupError, OverflowError, RuntimeError, MemoryError),
)
_ZIP_ENTRY, _TAR_ENTRY = 512, 2048
"""Bytes that an ordinary archive stays well within, to describe one file."""
_LONG_HEADER = "it is damaged: one of its headers is far too long"
_EXTENDED = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE)
_RECORD = re.compile(rb"(\d{1,20}) [^=]+=")
_LONG_NUMBER = re.compile(rb"(?<!\d)\d{256}")
"""Longer than a file's name can be."""
_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075


def unpack(archive: Path, file: IO[bytes], tree: Tree, limits: Builds) -> None:
    """Add an open archive's files to the tree, or raise `SubmissionError`. An `OSError` may be the machine's."""
    name, start = quote(archive.name), file.read(8)
    file.seek(0)
    if not start:
        raise SubmissionError(f"{name} is empty")
    if kind := next((kind for mark, kind in _FOREIGN.items() if start.startswith(mark)), None):
        raise SubmissionError(f"{name} is a {kind} file, which Hustings cannot unpack; make a zip or a tar.gz")
    tree.expect(size=os.fstat(file.fileno()).st_size - limits.files * _TAR_ENTRY - CHUNK, entries=0)
    decompress = next((reader for mark, reader in _COMPRESSED.items() if start.startswith(mark)), None)
    try:
        if start.startswith((b"PK\3\4", b"PK\5\6")):
            _unzip(file, tree, limits)
        else:
            with decompress(file) if decompress else contextlib.nullcontext(file) as stream:
                _untar(cast(IO[bytes], stream), tree, limits)
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise SubmissionError(f"{name} is damaged, or is no zip or tar file") from None


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield what is left of a file."""
    return iter(lambda: file.read(CHUNK), b"")


class _Guarded:
    """A file for `zipfile` or `tarfile`, which would read into memory whatever length a header gives."""

    def __init__(self, file: IO[bytes], most: int, too_much: str, check_place: Callable[[int], None]) -> None:
        self._file, self._most, self._too_much, self._check_place = file, most, too_much, check_place
        self.tell, self.seekable = file.tell, file.seekable
        self.is_at_records = False
        """Whether the next read is of a tar's extended header."""

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size if 0 <= size <= self._most else self._most + 1)
        if len(data) > self._most:
            raise SubmissionError(self._too_much)
        self._check_place(self.tell())
        if self.is_at_records:
            self.is_at_records = False
            _check_records(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._check_place(offset)
        return self._file.seek(offset, whence)


class _TarHeader(tarfile.TarInfo):
    """Tells the `_Guarded` file when an extended header comes, through the method that `tarfile` offers for that."""

    def _proc_member(self, archive: Any) -> Any:
        archive.fileobj.is_at_records = self.type in _EXTENDED and self.size != 0
        return super()._proc_member(archive)  # type: ignore[misc]


def _check_records(header: bytes) -> None:
    """Before Python 3.11.10 and 3.12.6, records that overlap, or a long number, cost the square of their length."""
    end = 0
    while record := _RECORD.match(header, end):
        end += int(record[1])
        if end <= record.end() or header[end - 1 : end] != b"\n":
            raise tarfile.ReadError
    if header[end:].strip(b"\0") or _LONG_NUMBER.search(header):
        raise tarfile.ReadError


def _unzip(file: IO[bytes], tree: Tree, limits: Builds) -> None:
    guarded = _Guarded(file, 2 * CHUNK + limits.files * _ZIP_ENTRY, _too_many(limits), lambda _: None)
    with zipfile.ZipFile(cast(IO[bytes], guarded)) as archive:
        members = archive.infolist()
        tree.expect(size=sum(max(it.file_size, it.compress_size - CHUNK) for it in members), entries=len(members))
        for member in members:
            name = _zip_name(member).replace("\\", "/")
            if name.endswith("/"):
                tree.add_folder(name)
                continue
            if member.flag_bits & _ENCRYPTED:
                raise SubmissionError("it has a password; zip it again without one")
            # `zipfile` expands a block of any other method whole, however large that comes out.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise SubmissionError("it is zipped by an unusual method; zip it again with the ordinary one, Deflate")
            with archive.open(member) as content:
                if stat.S_ISLNK(member.external_attr >> 16):
                    tree.add_link(name, os.fsdecode(content.read(CHUNK)))
                else:
                    tree.add_file(name, chunks(content))


def _too_many(limits: Builds) -> str:
    return f"its list of files is too long for the limit of {limits.files:,} (builds.files)"


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so. Others write the machine's code page, and perhaps UTF-8 beside it."""
    if member.flag_bits & _UTF8:
        return member.filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            raw = extra[9 : 4 + size]
            break
        extra = extra[4 + size :]
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return member.filename


def _untar(stream: IO[bytes], tree: Tree, limits: Builds) -> None:
    end = limits.unpacked + limits.files * _TAR_ENTRY + CHUNK
    furthest, next_file = 0, 2 * CHUNK
    next_header, headers = 0, 0

    def check_place(place: int) -> None:
        nonlocal furthest
        # `tarfile` steps back one byte to see that a file is whole. To go further back could be to go round for ever.
        if place < furthest - 1:
            raise tarfile.ReadError
        furthest = max(furthest, place)
        if place > end:  # Litter and headers are decompressed too, though they are not kept.
            tree.spend(size=place)
        if place > next_file:
            raise SubmissionError(_LONG_HEADER)

    guarded = _Guarded(stream, CHUNK, _LONG_HEADER, check_place)
    with tarfile.open(fileobj=cast(IO[bytes], guarded), mode="r:", encoding="utf-8", tarinfo=_TarHeader) as archive:
        while (member := archive.next()) is not None:
            archive.members.clear()  # type: ignore[attr-defined]
            archive.pax_headers = {}  # Global ones would pile up, and be copied for each file.
            tree.expect(size=member.size, entries=0)
            headers += member.offset_data - next_header
            if headers > 2 * CHUNK + limits.files * _TAR_ENTRY:
                raise SubmissionError(_too_many(limits))
            # Its `size` does not say where it ends, if it is a folder or a sparse file.
            next_header, next_file = archive.offset, archive.offset + 2 * CHUNK
            if member.isdir():
                tree.add_folder(member.name)
            elif member.issym():
                tree.add_link(member.name, member.linkname)
            elif member.isreg() and (content := archive.extractfile(member)):
                tree.add_file(member.name, chunks(content))
            elif member.islnk() and (twin := tree.written(member.linkname)):
                if twin != tree.written(member.name):
                    with twin.open("rb") as content:
                        tree.add_file(member.name, chunks(content))
            else:
                tree.leave_out(member.name, "no ordinary file")
    # The checksum of a compressed file comes at its very end.
    next_file = end
    while guarded.read(CHUNK):
        pass
