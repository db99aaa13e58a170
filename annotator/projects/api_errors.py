"""The services' errors as API replies. Apart from them, so that commands need not import the REST framework."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.fields import get_error_detail
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.projects.errors import Conflict


def api_errors(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Conflict):
        return Response({"detail": str(error)}, status=409)
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(get_error_detail(error))
    elif isinstance(error, RecursionError):  # DRF's JSON parser lets this one through.
        error = exceptions.ParseError("The JSON is nested too deeply.")
    return exception_handler(error, context)
