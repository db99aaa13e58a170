from django import template

from annotator.learning.status import status_of

register = template.Library()
register.simple_tag(status_of)
