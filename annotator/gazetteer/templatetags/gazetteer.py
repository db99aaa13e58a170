from django import template

from annotator.gazetteer.search import has_streets

register = template.Library()
register.filter(has_streets)
