import json
from typing import Any

from django import template

from annotator.experiments.forms import ExperimentForm
from annotator.experiments.views import state_of
from annotator.releases.models import Release

register = template.Library()
register.filter("as_json", json.dumps)


@register.simple_tag
def experiments_of(release: Release) -> dict[str, Any]:
    """For the release's own page, whose view comes before this app and knows nothing of it."""
    return state_of(release) | {"form": ExperimentForm(release)}
