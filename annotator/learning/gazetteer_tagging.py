"""Tagging a project's posts as if it had learned nothing."""

from collections.abc import Sequence

from annotator.learning.geoparsing import read_place_types
from annotator.learning.project_places import ProjectPlaces
from annotator.learning.training_data import examples_of
from annotator.posts.models import Post
from annotator.projects.models import Project
from modelserver.geoparser import Geoparser
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.text.spans import Span


def gazetteer_spans(project: Project, posts: Sequence[Post]) -> list[list[Span]]:
    """What the gazetteer tagger alone would suggest. It is the same for every language."""
    place_types = read_place_types(project)
    untrained = Ensemble(CrfTagger(place_types))
    geoparser = Geoparser(place_types, ProjectPlaces(project), tagger_for=lambda lang: untrained)
    return geoparser.tag(examples_of(project, posts), lang="")
