"""What a file's name says: whether it holds posts, and which other file belongs with it."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from annotator.importing.reading.rows import LeftOut

JSON = (".json", ".jsonl", ".ndjson", ".js")
CONLL = (".conll", ".bio", ".bilou", ".iob", ".iob2", ".bioes")
READABLE = (*JSON, *CONLL, ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".ann", ".gz")
_SPLIT = re.compile(r"(train|dev|valid|validation|test)(_unlabeled)?")
_X_POSTS = re.compile(r"(.*/)?tweets?(-part\d+)?\.js")
X_LONG_POSTS = "note-tweet.js"
_HIDDEN = re.compile(r"(^|/)(\.\w|__MACOSX)")
MAX_NAMED_LEFT_OUT = 50  # An X archive holds thousands of pictures.


def select_files(folder: str, names: Iterable[str]) -> tuple[list[str], list[LeftOut]]:
    """The files of an archive or a folder that hold posts, and why each of the others is not read."""
    visible = [name for name in sorted(names) if not _HIDDEN.search(name)]
    from_x = any(_X_POSTS.fullmatch(name) for name in visible)
    paths = [PurePosixPath(name) for name in visible]
    release_folders = {path.parent for path in paths if path.name == "manifest.json"}
    taken = []
    left_out = []
    for name in visible:
        reason = _why_not_read(PurePosixPath(name), from_x, release_folders)
        if reason:
            left_out.append(LeftOut(f"{folder}/{name}", 1, reason))
        else:
            taken.append(name)
    if len(left_out) > MAX_NAMED_LEFT_OUT:
        unnamed = len(left_out) - MAX_NAMED_LEFT_OUT
        rest = LeftOut(folder, 1, f"{unnamed:,} more of its files were not read, for like reasons.")
        left_out.sort(key=lambda note: note.file.count("/"))
        left_out = [*left_out[:MAX_NAMED_LEFT_OUT], rest]
    return taken, left_out


def _why_not_read(path: PurePosixPath, from_x: bool, release_folders: set[PurePosixPath]) -> str:
    if from_x:  # The archive also holds its owner's private messages.
        is_read = _X_POSTS.fullmatch(path.name) or path.name == X_LONG_POSTS
        return "" if is_read else "Of an X archive, only the owner's own posts are read."
    if path.parent in release_folders and not (path.suffix == ".jsonl" and is_split(path.name)):
        return "Of a release, only the train, dev and test JSONL files are read. They hold every post."
    if path.stem.lower() in ("readme", "license", "licence"):
        return "The file describes the others, and was not read."
    if path.suffix.lower() == ".zip":
        return "An archive inside another, or in a folder, is not read. Import it by itself."
    if path.suffix.lower() not in READABLE:
        return "This kind of file is not read."
    return ""


def is_split(name: str) -> bool:
    return bool(_SPLIT.fullmatch(PurePosixPath(name).stem))


def companion_name(name: str) -> str:
    """brat keeps a text's labels in another file, and an X archive the rest of its long posts."""
    if name.endswith(".txt"):
        return name.removesuffix(".txt") + ".ann"
    if _X_POSTS.fullmatch(name):
        return _beside(name, X_LONG_POSTS)
    return ""


def names_completed_by(name: str) -> list[str]:
    if name.endswith(".ann"):
        return [name.removesuffix(".ann") + ".txt"]
    if PurePosixPath(name).name == X_LONG_POSTS:
        return [_beside(name, "tweets.js"), _beside(name, "tweet.js")]
    return []


def _beside(name: str, other: str) -> str:
    folder, slash, _ = name.rpartition("/")
    return folder + slash + other
