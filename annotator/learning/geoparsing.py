"""Any text in, mentions with coordinates out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from annotator.learning.candidates import SHOWN
from annotator.learning.examples import CHUNK, matched
from annotator.learning.ranking import Linker
from annotator.learning.taggers import ProjectTagger
from annotator.posts import copies
from annotator.projects.models import Project
from modelserver.gazetteer.toponyms import Toponym
from modelserver.tagging.tagger import Example
from modelserver.text.masking import mask
from modelserver.text.spans import Span


class Text(NamedTuple):
    id: str
    text: str
    event: str = ""
    spans: Sequence[Span] | None = None  # given, and so not to be found


class Geoparser:
    """Without `network` it leaves the transformers out, and needs no torch."""

    def __init__(self, project: Project, network: bool) -> None:
        self.project, self.network = project, network
        self.events = {event.name: event for event in project.events.all()}
        self.taggers: dict[str, ProjectTagger] = {}

    def lines(self, texts: Iterable[Text]) -> Iterator[dict[str, Any]]:
        """One for each text, in order, as in a release."""
        rest = (text._replace(text=mask(text.text)) for text in texts)
        while chunk := list(islice(rest, CHUNK)):
            posts = list(zip(chunk, self._spans(chunk), strict=True))
            names: dict[str, list[str]] = {text.event: [] for text in chunk}
            for text, spans in posts:
                names[text.event] += (text.text[start:end] for start, end, _ in spans)
            linkers = {event: Linker(self.project, self.events.get(event), own) for event, own in names.items()}
            for text, spans in posts:
                mentions = [self._mention(text.text, span, spans, linkers[text.event]) for span in spans]
                yield {"tweet_id": text.id, "text": text.text, "event": text.event, "location_mentions": mentions}

    def _spans(self, texts: Sequence[Text]) -> list[Sequence[Span]]:
        to_tag: dict[str, dict[Text, None]] = {}
        for text in texts:
            if text.spans is None:
                to_tag.setdefault(copies.language(copies.words(text.text)), {})[text._replace(id="")] = None
        found: dict[Text, list[Span]] = {}
        for lang, own in to_tag.items():
            if lang not in self.taggers:
                self.taggers[lang] = ProjectTagger(self.project, lang, network=self.network, download=True)
            examples = matched(self.project, [Example(text.text, event=text.event) for text in own])
            found |= zip(own, self.taggers[lang].tag(examples), strict=True)
        return [found[text._replace(id="")] if text.spans is None else text.spans for text in texts]

    def _mention(self, text: str, span: Span, spans: Sequence[Span], linker: Linker) -> dict[str, Any]:
        ranked = linker.rank(text, span, [other for other in spans if other != span])[:SHOWN]
        candidates, kind = [_public(toponym) for toponym, _ in ranked], self.project.types_by_code.get(span.type)
        return {
            "text": text[span.start : span.end],
            "type": kind.name if kind else span.type,
            "start_offset": span.start,
            "end_offset": span.end,
            "toponym": candidates[0] if ranked and ranked[0][1] > 0 else None,
            "candidates": candidates,
        }


def _public(toponym: Toponym) -> dict[str, Any]:
    return {name: value for name, value in toponym.items() if name != "osm_json"}
