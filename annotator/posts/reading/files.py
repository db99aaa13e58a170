"""Opening files: archives, limits and decoding."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import webencodings

from annotator.posts.reading.rows import Unreadable

MB = 2**20
MAX_FILE = 4096 * MB
MAX_UNPACKED = 32_768 * MB
MAX_RATIO = 200  # Posts pack to about a tenth. Archives under MIN_UNPACKED may pack as well as they like.
MIN_UNPACKED = 32 * MB
MAX_MEMBERS = 100_000
MAX_ROW = 16 * MB
TOO_LONG = f"A row is longer than {MAX_ROW // MB} MB. Save the file with one post a line."
BLOCK = 2**16
UNNAMED = "Posts"  # the event of posts that nothing else names

ZIP, _GZIP, OLD_OFFICE = b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
JSON = (".json", ".jsonl", ".ndjson", ".js")
CONLL = (".conll", ".bio", ".bilou", ".iob")
_READABLE = (*JSON, *CONLL, ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".gz")
_SPLIT = re.compile(r"(train|dev|valid|validation|test)(_unlabeled)?")
_X_POSTS = re.compile(r"(.*/)?tweets?(-part\d+)?\.js")


class Source(NamedTuple):
    """One document: a file, or a member of an archive."""

    name: str
    stream: IO[bytes]
    room: int  # how many bytes it may unpack to
    archive: str = ""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.removesuffix(".gz"))

    @property
    def event(self) -> str:
        """For posts that name none: the file's name, or its folder's if it is called train, dev or test."""
        if is_split(self.path.name):
            return self.path.parent.name.removesuffix(".zip")[:200] or UNNAMED
        return (PurePosixPath(self.archive).stem or self.path.stem)[:200] or UNNAMED

    def text(self, encoding: str) -> Iterator[str]:
        """From the start, in pieces. Bytes that are not text become surrogates, and spoil only their own row."""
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
            _check_room(self.stream.tell(), self.room)
            yield block


def is_split(name: str) -> bool:
    return bool(_SPLIT.fullmatch(PurePosixPath(name).stem))


def check_size(size: int) -> None:
    if size > MAX_FILE:
        raise Unreadable(f"The file is larger than {MAX_FILE // MB:,} MB. Compress it with gzip, or split it.")


def sources(name: str, stream: IO[bytes]) -> Iterator[Source]:
    size = stream.seek(0, io.SEEK_END)
    check_size(size)
    room = min(MAX_UNPACKED, max(MIN_UNPACKED, MAX_RATIO * size))
    if not starts_with(stream, ZIP):
        yield _unpacked(Source(name, stream, room))
        return
    archive = open_zip(stream, room)
    if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():  # an office document
        yield Source(name, stream, room)
        return
    members = worth_reading(archive.namelist())
    if not members:
        raise Unreadable(f"The archive holds no file of posts. These are read: {' '.join(_READABLE[:-1])}.")
    for member in members:
        with archive.open(member) as inner:
            source = Source(f"{name}/{member}", inner, room, archive=name)
            if starts_with(inner, ZIP) or starts_with(inner, _GZIP):  # so that limits do not multiply
                source = source._replace(room=room * archive.getinfo(member).compress_size // size + MB)
            yield _unpacked(source)


def open_zip(stream: IO[bytes], room: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(stream)
    except ValueError as error:
        raise zipfile.BadZipFile from error
    members = archive.infolist()
    _check_room(sum(member.file_size for member in members), room)
    if len(members) > MAX_MEMBERS:
        raise Unreadable(f"The archive holds more than {MAX_MEMBERS:,} files. Pack only the files of posts.")
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("The archive has a password. Unpack it first.")
    if any(m.header_offset < 0 or m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise Unreadable("The archive is damaged, or packed in an unusual way. Unpack it first.")
    return archive


def worth_reading(names: Iterable[str]) -> list[str]:
    """Which files of an archive or a folder hold posts."""
    paths = {name: PurePosixPath(name) for name in sorted(names) if not re.search(r"(^|/)(\.\w|__MACOSX)", name)}
    # An X archive also holds its owner's private messages, and a release holds each post in several forms.
    if posts := [name for name in paths if _X_POSTS.fullmatch(name)]:
        return posts
    releases = {path.parent for path in paths.values() if path.name == "manifest.json"}
    return [
        name
        for name, path in paths.items()
        if path.suffix.lower() in _READABLE
        and path.stem.lower() not in ("readme", "license", "licence")
        and (path.parent not in releases or (path.suffix == ".jsonl" and is_split(name)))
    ]


def starts_with(stream: IO[bytes], magic: bytes) -> bool:
    stream.seek(0)
    found = stream.read(len(magic))
    stream.seek(0)
    return found == magic


def _unpacked(source: Source) -> Source:
    if starts_with(source.stream, _GZIP):
        return source._replace(stream=gzip.GzipFile(fileobj=source.stream, mode="rb"))  # type: ignore[arg-type]
    return source


def _check_room(size: int, room: int) -> None:
    if size > room:
        raise Unreadable(f"The file unpacks to more than {room // MB:,} MB, the limit for its size. Unpack it first.")
