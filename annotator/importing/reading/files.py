"""Opening files: archives, limits and decoding."""

import contextlib
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import webencodings

from annotator.importing.reading.file_names import READABLE, companion_name, is_split, names_completed_by, select_files
from annotator.importing.reading.rows import LeftOut, Unreadable

MB = 2**20
MAX_FILE = 4096 * MB
MAX_UNPACKED = 32_768 * MB
# Posts compress to about a tenth. An archive may always unpack to MIN_UNPACKED, whatever its ratio.
MAX_RATIO = 200
MIN_UNPACKED = 32 * MB
MAX_MEMBERS = 100_000
MAX_ROW = 16 * MB
TOO_LONG = f"A row is longer than {MAX_ROW // MB} MB. Save the file with one post a line."
BLOCK = 2**16
UNNAMED = "Posts"  # the event of posts that nothing else names

MAX_EVENT_NAME = 200

# The bytes that such files start with.
ZIP = b"PK\3\4"
_GZIP = b"\x1f\x8b"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_FLAG = 1
_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

# What reading can raise. Most of these are the libraries' errors for a damaged archive.
READ_ERRORS = (Unreadable, UnicodeError, OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)

# Opens the file of this name that came with the one being read, if there is one.
Opener = Callable[[str], IO[bytes] | None]


def no_other_files(name: str) -> None:
    """The opener for a file that came with no others."""


class Source(NamedTuple):
    """One document: a file, or a member of an archive."""

    name: str
    stream: IO[bytes]
    max_bytes: int  # how many bytes it may unpack to
    archive: str = ""
    open_other: Opener = no_other_files

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.removesuffix(".gz"))

    @property
    def event(self) -> str:
        """For posts that name none: the file's name, or its folder's if it is called train, dev or test."""
        if is_split(self.path.name):
            name = self.path.parent.name.removesuffix(".zip")
        else:
            name = PurePosixPath(self.archive).stem or self.path.stem
        return name[:MAX_EVENT_NAME] or UNNAMED

    @contextlib.contextmanager
    def companion(self) -> Iterator["Source | None"]:
        """The file that completes this one, if it came too."""
        name = companion_name(self.name)
        stream = self.open_other(name) if name else None
        if not stream:
            yield None
            return
        with stream:
            yield Source(name, stream, self.max_bytes)

    def is_companion(self) -> bool:
        """Whether this file is read along with another one that came, and not by itself."""
        for name in names_completed_by(self.name):
            if stream := self.open_other(name):
                stream.close()
                return True
        return False

    def text(self, encoding: str) -> Iterator[str]:
        """From the start, in pieces.

        Bytes that are not text become surrogates, and spoil only their own row.
        """
        self.stream.seek(0)
        return webencodings.iter_decode(self._blocks(), encoding, errors="surrogateescape")[0]

    def lines(self, encoding: str) -> Iterator[str]:
        rest = ""
        for piece in self.text(encoding):
            rest += piece
            if "\n" in piece or "\r" in piece:
                *whole, rest = io.StringIO(rest, newline="").readlines()
                yield from whole
            if len(rest) > MAX_ROW:
                raise Unreadable(TOO_LONG)
        if rest:
            yield rest

    def _blocks(self) -> Iterator[bytes]:
        while block := self.stream.read(BLOCK):
            _check_unpacked_size(self.stream.tell(), self.max_bytes)
            yield block


def check_size(size: int) -> None:
    if size > MAX_FILE:
        raise Unreadable(f"The file is larger than {MAX_FILE // MB:,} MB. Compress it with gzip, or split it.")


def sources(name: str, stream: IO[bytes], open_other: Opener = no_other_files) -> Iterator[Source | LeftOut]:
    size = stream.seek(0, io.SEEK_END)
    check_size(size)
    max_bytes = min(MAX_UNPACKED, max(MIN_UNPACKED, MAX_RATIO * size))
    if not starts_with(stream, ZIP):
        yield _unpacked(Source(name, stream, max_bytes, open_other=open_other))
        return
    archive = open_zip(stream, max_bytes)
    names = {member.filename for member in archive.infolist() if not member.filename.endswith("/")}
    if "[Content_Types].xml" in names or "mimetype" in names:  # an office document
        yield Source(name, stream, max_bytes)
        return

    def open_member(path: str) -> IO[bytes] | None:
        member = path.removeprefix(f"{name}/")
        return archive.open(member) if member in names else None

    members, left_out = select_files(name, names)
    if not members:
        raise Unreadable(f"The archive holds no file of posts. These are read: {' '.join(READABLE[:-1])}.")
    yield from left_out
    for member in members:
        with archive.open(member) as inner:
            source = Source(f"{name}/{member}", inner, max_bytes, name, open_member)
            # A member that is compressed itself gets only its share, or the ratios would multiply.
            if starts_with(inner, ZIP) or starts_with(inner, _GZIP):
                share = max_bytes * archive.getinfo(member).compress_size // size
                source = source._replace(max_bytes=share + MB)
            yield _unpacked(source)


def open_zip(stream: IO[bytes], max_bytes: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(stream)
    except ValueError as error:
        raise zipfile.BadZipFile from error
    members = archive.infolist()
    _check_unpacked_size(sum(member.file_size for member in members), max_bytes)
    if len(members) > MAX_MEMBERS:
        raise Unreadable(f"The archive holds more than {MAX_MEMBERS:,} files. Pack only the files of posts.")
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise Unreadable("The archive has a password. Unpack it first.")
    for member in members:
        if member.header_offset < 0 or member.compress_type not in _COMPRESSIONS:
            raise Unreadable("The archive is damaged, or packed in an unusual way. Unpack it first.")
    return archive


def starts_with(stream: IO[bytes], magic: bytes) -> bool:
    stream.seek(0)
    found = stream.read(len(magic))
    stream.seek(0)
    return found == magic


def _unpacked(source: Source) -> Source:
    if starts_with(source.stream, _GZIP):
        return source._replace(stream=gzip.GzipFile(fileobj=source.stream, mode="rb"))  # type: ignore[arg-type]
    return source


def _check_unpacked_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Unreadable(
            f"The file unpacks to more than {max_bytes // MB:,} MB, the limit for its size. Unpack it first."
        )
