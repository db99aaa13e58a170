"""Tokens with a tag each, from CoNLL or from lists such as `tokens` and `ner_tags`, as a text with spans."""

import re
from collections.abc import Mapping

from annotator.importing.reading.fields import roles
from annotator.importing.reading.labels import TAG, as_list
from annotator.importing.reading.rows import Record, Unreadable
from modelserver.text.bio import from_tags
from modelserver.text.tokens import Token

TAGS = "spans from tags"  # the key under which a record holds them
MAX_TOKENS = 50_000
# Columns with these names hold entity tags, even if the tags are only numbers.
_NER_COLUMNS = ("ner_tags", "ner", "ner_labels", "bio_tags")
_TAG_COLUMNS = (*_NER_COLUMNS, "tags", "labels", "label")
# A handle or address that was cut into tokens has to be whole again, or it could not be masked.
_TOKENIZED_HANDLE = re.compile(
    r"(?<!\S)(?:[\w.+-]+(?: [._-] \w+){0,5} @ ?[\w-]+(?:(?: \. |\.)[a-z]{2,}){1,3}"
    r"|@ ?(?:_ )*\w+(?:(?: _)+(?: \w+)?)*)(?!\S)",
    re.ASCII,
)
_AS_BILOU = {"E": "L", "S": "U"}


def is_tags_name(name: str) -> bool:
    return name in _NER_COLUMNS


def with_text_and_spans(record: Record, chosen_columns: Mapping[str, str]) -> Record:
    """A record with a list of tokens gains a text if it has none, and spans if it has tags."""
    words = as_list(record.get("tokens") or record.get("words"))
    if not words or not all(isinstance(word, str) for word in words):
        return record
    if len(words) > MAX_TOKENS:
        raise Unreadable(f"The post has more than {MAX_TOKENS:,} tokens.")
    text_column = roles(record, chosen_columns).get("text", "text")
    text = record.get(text_column)
    if not isinstance(text, str | None):
        return record
    tag_columns = [chosen_columns["labels"]] if "labels" in chosen_columns else _TAG_COLUMNS
    for name in tag_columns:
        tags = as_list(record.get(name))
        if tags and all(isinstance(tag, str) and TAG.fullmatch(tag) for tag in tags):
            if len(tags) != len(words):
                raise Unreadable(f"The row has {len(words)} tokens and {len(tags)} tags.")
            post = tagged_post(words, tags, text or "")
            rest = {key: value for key, value in record.items() if key != name}
            return rest | {text_column: post["text"], TAGS: post[TAGS]}
    if not text:
        text, _tokens = _join_tokens(words, ["O"] * len(words))
    return record | {text_column: text}


def tagged_post(words: list[str], tags: list[str], own_text: str = "") -> Record:
    """The text is the file's own if it gives one, and otherwise the tokens with spaces between."""
    text, tokens = _join_tokens(words, tags)
    if own_text and (aligned := _align_tokens(words, own_text)):
        text, tokens = own_text, aligned
    bilou = [_AS_BILOU.get(tag[0], tag[0]) + tag[1:] for tag in tags]
    # Where the tokens do not spell the file's own text, the repair of mentions finds each by its
    # words.
    spans = []
    for span in from_tags(tokens, bilou):
        spans.append(span._asdict() | {"text": text[span.start : span.end]})
    return {"text": own_text or text, TAGS: spans}


def _join_tokens(words: list[str], tags: list[str]) -> tuple[str, list[Token]]:
    spaced = " ".join(words)
    inside_handles: set[int] = set()
    if "@" in spaced:
        for name in _TOKENIZED_HANDLE.finditer(spaced):
            inside_handles.update(range(*name.span()))
    text = ""
    tokens = []
    space_at = -1
    for word, tag, tag_before in zip(words, tags, ["O", *tags], strict=False):
        is_joined = space_at in inside_handles and tag == tag_before == "O"
        if text and not is_joined:
            text += " "
        tokens.append((len(text), len(text) + len(word)))
        text += word
        space_at += 1 + len(word)
    return text, tokens


def _align_tokens(words: list[str], text: str) -> list[Token]:
    """Where each token stands in the text. Empty if they do not spell it."""
    tokens = []
    end = 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return []
        end = start + len(word)
        tokens.append((start, end))
    return tokens
