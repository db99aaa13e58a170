import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from annotator.outages import DISK_FULL, outage


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also gets the errors of sessions.

    It needs no database.
    """
    why = outage(sys.exception())
    if why == DISK_FULL:
        detail = _("The server’s disk is full. Tell whoever runs it, and then try again.")
    elif why:
        detail = _("The database is not answering. Try again in a moment.")
    else:
        detail = _("Something went wrong on the server. Its log says where.")
    status = 503 if why else 500
    headers = {"Retry-After": "5"} if why else {}
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    page = render_to_string("operations/error.html", {"detail": detail})
    return HttpResponse(page, status=status, headers=headers)
