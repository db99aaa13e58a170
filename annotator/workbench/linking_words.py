"""What pages call the levels and contexts."""

from django.utils.translation import gettext_lazy as _

from annotator.workflow.phases import CONTEXTS
from modelserver.gazetteer.toponyms import LEVELS

_LEVELS = (
    _("continent"), _("region"), _("country"), _("state"), _("county"),
    _("town"), _("district"), _("neighbourhood"), _("street"), _("point of interest"),
)  # fmt: skip
_CONTEXTS = (_("The event"), _("Hashtags"), _("Links"), _("Replies"), _("Other places"), _("Other names"))
LEVEL_NAMES = dict(zip(LEVELS, _LEVELS, strict=True))
CONTEXT_NAMES = dict(zip(CONTEXTS, _CONTEXTS, strict=True))
