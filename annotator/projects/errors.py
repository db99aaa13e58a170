"""Services raise ValidationError for bad input and Conflict for input that came too late; this words both."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.fields import get_error_detail
from rest_framework.response import Response
from rest_framework.views import exception_handler


class Conflict(exceptions.APIException):
    status_code = 409


def in_words(error: ValidationError | Conflict) -> str:
    if isinstance(error, Conflict):
        return str(error)
    if hasattr(error, "error_dict"):
        return " ".join(f"{field}: {' '.join(said)}" for field, said in error.message_dict.items())
    return " ".join(error.messages)


def api_errors(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(get_error_detail(error))
    elif isinstance(error, RecursionError):  # DRF's JSON parser lets this one through.
        error = exceptions.ParseError("The JSON is nested too deeply.")
    return exception_handler(error, context)
