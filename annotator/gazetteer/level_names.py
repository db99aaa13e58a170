"""What pages call the levels of places."""

from django.utils.translation import gettext_lazy as _

LEVEL_NAMES = {
    "continent": _("continent"),
    "region": _("region"),
    "country": _("country"),
    "state": _("state"),
    "county": _("county"),
    "city": _("town"),
    "district": _("district"),
    "neighborhood": _("neighbourhood"),
    "street": _("street"),
    "poi": _("point of interest"),
}
