from django import template

from annotator.linking.wording import LEVEL_NAMES
from modelserver.places import LEVELS, Toponym

register = template.Library()


@register.filter
def level_name(toponym: Toponym) -> str:
    return str(LEVEL_NAMES[toponym["level"]])


@register.filter
def whereabouts(toponym: Toponym) -> str:
    above = reversed(LEVELS[LEVELS.index("country") : LEVELS.index(toponym["level"])])
    return ", ".join(toponym["address"][level] for level in above if level in toponym["address"])
