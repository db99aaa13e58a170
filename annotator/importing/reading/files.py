"""Opening files: archives, limits and decoding."""

import contextlib
import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import webencodings

from annotator.importing.reading.rows import LeftOut, Unreadable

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
CONLL = (".conll", ".bio", ".bilou", ".iob", ".iob2", ".bioes")
_READABLE = (*JSON, *CONLL, ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".ann", ".gz")
_SPLIT = re.compile(r"(train|dev|valid|validation|test)(_unlabeled)?")
_X_POSTS = re.compile(r"(.*/)?tweets?(-part\d+)?\.js")
X_LONG_POSTS = "note-tweet.js"
_HIDDEN = re.compile(r"(^|/)(\.\w|__MACOSX)")
MOST_NAMED = 50  # An X archive holds thousands of pictures.

# Opens the file of this name that came with the one being read, if there is one.
Opener = Callable[[str], IO[bytes] | None]


def alone(name: str) -> None:
    """The opener for a file that came with no others."""


class Source(NamedTuple):
    """One document: a file, or a member of an archive."""

    name: str
    stream: IO[bytes]
    room: int  # how many bytes it may unpack to
    archive: str = ""
    open_other: Opener = alone

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.removesuffix(".gz"))

    @property
    def event(self) -> str:
        """For posts that name none: the file's name, or its folder's if it is called train, dev or test."""
        if is_split(self.path.name):
            return self.path.parent.name.removesuffix(".zip")[:200] or UNNAMED
        return (PurePosixPath(self.archive).stem or self.path.stem)[:200] or UNNAMED

    @contextlib.contextmanager
    def companion(self) -> Iterator["Source | None"]:
        """The file that completes this one, if it came too."""
        name = companion_name(self.name)
        stream = self.open_other(name) if name else None
        with stream or contextlib.nullcontext():
            yield Source(name, stream, self.room) if stream else None

    def is_companion(self) -> bool:
        """Whether this file is read along with another one that came, and not by itself."""
        for name in _names_completed_by(self.name):
            if stream := self.open_other(name):
                stream.close()
                return True
        return False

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


def companion_name(name: str) -> str:
    """brat keeps a text's labels in another file, and an X archive the rest of its long posts."""
    if name.endswith(".txt"):
        return name.removesuffix(".txt") + ".ann"
    if _X_POSTS.fullmatch(name):
        return _beside(name, X_LONG_POSTS)
    return ""


def _names_completed_by(name: str) -> list[str]:
    if name.endswith(".ann"):
        return [name.removesuffix(".ann") + ".txt"]
    if PurePosixPath(name).name == X_LONG_POSTS:
        return [_beside(name, "tweets.js"), _beside(name, "tweet.js")]
    return []


def _beside(name: str, other: str) -> str:
    folder, slash, _ = name.rpartition("/")
    return folder + slash + other


def is_split(name: str) -> bool:
    return bool(_SPLIT.fullmatch(PurePosixPath(name).stem))


def check_size(size: int) -> None:
    if size > MAX_FILE:
        raise Unreadable(f"The file is larger than {MAX_FILE // MB:,} MB. Compress it with gzip, or split it.")


def sources(name: str, stream: IO[bytes], open_other: Opener = alone) -> Iterator[Source | LeftOut]:
    size = stream.seek(0, io.SEEK_END)
    check_size(size)
    room = min(MAX_UNPACKED, max(MIN_UNPACKED, MAX_RATIO * size))
    if not starts_with(stream, ZIP):
        yield _unpacked(Source(name, stream, room, open_other=open_other))
        return
    archive = open_zip(stream, room)
    names = {member.filename for member in archive.infolist() if not member.filename.endswith("/")}
    if "[Content_Types].xml" in names or "mimetype" in names:  # an office document
        yield Source(name, stream, room)
        return

    def open_member(path: str) -> IO[bytes] | None:
        member = path.removeprefix(f"{name}/")
        return archive.open(member) if member in names else None

    members, left_out = sort_out(name, names)
    if not members:
        raise Unreadable(f"The archive holds no file of posts. These are read: {' '.join(_READABLE[:-1])}.")
    yield from left_out
    for member in members:
        with archive.open(member) as inner:
            source = Source(f"{name}/{member}", inner, room, name, open_member)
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


def sort_out(folder: str, names: Iterable[str]) -> tuple[list[str], list[LeftOut]]:
    """The files of an archive or a folder that hold posts, and why each of the others is not read."""
    visible = [name for name in sorted(names) if not _HIDDEN.search(name)]
    from_x = any(_X_POSTS.fullmatch(name) for name in visible)
    releases = {PurePosixPath(name).parent for name in visible if PurePosixPath(name).name == "manifest.json"}
    taken, left_out = [], []
    for name in visible:
        reason = _why_not_read(PurePosixPath(name), from_x, releases)
        if reason:
            left_out.append(LeftOut(f"{folder}/{name}", 1, reason))
        else:
            taken.append(name)
    if len(left_out) > MOST_NAMED:
        rest = LeftOut(folder, 1, f"{len(left_out) - MOST_NAMED:,} more of its files were not read, for like reasons.")
        left_out.sort(key=lambda note: note.file.count("/"))
        left_out = [*left_out[:MOST_NAMED], rest]
    return taken, left_out


def _why_not_read(path: PurePosixPath, from_x: bool, releases: set[PurePosixPath]) -> str:
    if from_x:  # The archive also holds its owner's private messages.
        is_read = _X_POSTS.fullmatch(path.name) or path.name == X_LONG_POSTS
        return "" if is_read else "Of an X archive, only the owner's own posts are read."
    if path.parent in releases and not (path.suffix == ".jsonl" and is_split(path.name)):
        return "Of a release, only the train, dev and test JSONL files are read. They hold every post."
    if path.stem.lower() in ("readme", "license", "licence"):
        return "The file describes the others, and was not read."
    if path.suffix.lower() == ".zip":
        return "An archive inside another, or in a folder, is not read. Import it by itself."
    if path.suffix.lower() not in _READABLE:
        return "This kind of file is not read."
    return ""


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
