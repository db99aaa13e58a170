"""CoNLL: a token a line, with its BIO or BILOU tag last, and an empty line after each post."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from annotator.posts.reading.rows import Found, Record, Unreadable
from modelserver.bio import from_tags

# A type's name may hold spaces, as in `B-Other locations`.
_LINE = re.compile(r"\s*(\S+)\s+(?:\S+\s+){0,12}?(O|[BILUES]-\w[^\t]*?)\s*")
_ASIDE = re.compile(r"-DOCSTART-|# ?\w+ ?[=:] ?\S|\s*(O\s*)?$")
# A handle or address that was cut into tokens has to be whole again, or it could not be masked.
_CUT_UP = re.compile(
    r"(?<!\S)(?:[\w.+-]+(?: [._-] \w+){0,5} @ ?[\w-]+(?:(?: \. |\.)[a-z]{2,}){1,3}"
    r"|@ ?(?:_ )*\w+(?:(?: _)+(?: \w+)?)*)(?!\S)",
    re.ASCII,
)
_AS_BILOU = {"E": "L", "S": "U"}


def looks_like_conll(head: Sequence[str]) -> bool:
    lines = [line[:300] for line in head if not _ASIDE.match(line)]
    tags = [
        found[2] for line in lines if (found := _LINE.fullmatch(line)) and (found[2] == "O" or len(line.split()) < 6)
    ]
    return bool(tags) and len(tags) >= 0.8 * len(lines)


def read_conll(lines: Iterable[str]) -> Iterator[Found]:
    for filled, group in itertools.groupby(enumerate(lines, 1), key=lambda item: bool(item[1].strip())):
        tagged = [(number, line) for number, line in itertools.islice(group, 50_000) if not _ASIDE.match(line)]
        if not filled or not tagged:
            continue
        found = [_LINE.fullmatch(line[:2000]) for _, line in tagged]
        if None in found:
            yield tagged[found.index(None)][0], Unreadable("A line is a token and its tag, such as “Kochi B-ctc”.")
        else:
            yield tagged[0][0], _post([line[1] for line in found if line], [line[2] for line in found if line])


def _post(words: list[str], tags: list[str]) -> Record:
    spaced = " ".join(words)
    joints = {at for name in _CUT_UP.finditer(spaced) for at in range(*name.span())} if "@" in spaced else set()
    text, tokens, at = "", [], -1
    for word, tag, before in zip(words, tags, ["O", *tags], strict=False):
        if text and not (at in joints and tag == before == "O"):
            text += " "
        tokens.append((len(text), len(text) + len(word)))
        text, at = text + word, at + 1 + len(word)
    spans = from_tags(tokens, [_AS_BILOU.get(tag[0], tag[0]) + tag[1:] for tag in tags])
    return {"text": text, "spans": [span._asdict() for span in spans]}
