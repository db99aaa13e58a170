"""Telegram Desktop's exports."""

import hashlib
from collections.abc import Iterator
from typing import Any

from annotator.importing.reading.jsons import dicts_in
from annotator.importing.reading.rows import NO_TEXT, NOT_A_POST, PRIVATE, Record, Skip


def read_account(chats: list[Record]) -> Iterator[Record | Skip]:
    """An export of a whole account also holds its owner's private chats."""
    for chat in chats:
        if str(chat.get("type")).endswith(("channel", "group")):
            yield from read_chat(chat)
        else:
            yield from [PRIVATE] * len(dicts_in(chat.get("messages")))


def read_chat(chat: Record) -> Iterator[Record | Skip]:
    # Each chat numbers its messages from 1. Its own id may be a person's, and so is hashed.
    prefix = "telegram-" + hashlib.sha256(ascii(str(chat.get("id"))).encode()).hexdigest()[:8]
    for message in dicts_in(chat.get("messages")):
        text = _message_text(message.get("text"))
        answered = message.get("reply_to_message_id")
        if message.get("type") == "service":
            yield NOT_A_POST
        elif not text.strip():
            yield NO_TEXT
        else:
            yield {
                "id": f"{prefix}-{message.get('id')}",
                "text": text,
                "created_at": message.get("date_unixtime") or message.get("date"),
                "thread": f"{prefix}-{answered}" if answered else None,
            }


def _message_text(text: Any) -> str:
    """Text with links or styles in it comes as a list of pieces."""
    pieces = []
    for piece in text if isinstance(text, list) else [text]:
        words = piece.get("text") if isinstance(piece, dict) else piece
        if isinstance(words, str):
            pieces.append(words)
    return "".join(pieces)
