from django import template

from annotator.gazetteer.level_names import LEVEL_NAMES
from modelserver.gazetteer.toponyms import LEVELS, Toponym

register = template.Library()


@register.filter
def level_name(toponym: Toponym) -> str:
    return str(LEVEL_NAMES[toponym["level"]])


@register.filter
def whereabouts(toponym: Toponym) -> str:
    above = reversed(LEVELS[LEVELS.index("country") : LEVELS.index(toponym["level"])])
    return ", ".join(toponym["address"][level] for level in above if level in toponym["address"])
