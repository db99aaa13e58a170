"""Services raise ValidationError for bad input and Conflict for input that came too late; this words both."""

from django.core.exceptions import ValidationError


class Conflict(Exception):
    """Its text tells the person what happened in the meantime."""


def in_words(error: ValidationError | Conflict) -> str:
    if isinstance(error, Conflict):
        return str(error)
    if hasattr(error, "error_dict"):
        return " ".join(f"{field}: {' '.join(said)}" for field, said in error.message_dict.items())
    return " ".join(error.messages)
