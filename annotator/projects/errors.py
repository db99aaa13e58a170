"""Services raise ValidationError for bad input, and Conflict for input that came too late."""

from django.core.exceptions import ValidationError


class Conflict(Exception):
    """Its text tells the person what happened in the meantime."""


def in_words(error: ValidationError | Conflict) -> str:
    if isinstance(error, Conflict):
        return str(error)
    if hasattr(error, "error_dict"):
        sentences = [f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items()]
        return " ".join(sentences)
    return " ".join(error.messages)
