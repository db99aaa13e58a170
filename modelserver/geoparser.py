"""The geoparser: text in, places out.

A post is masked, the gazetteer's names are found in it, and its language's tagger marks the mentions. Each mention
gets candidates from the gazetteers and from earlier links, and the ranker orders them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from modelserver.gazetteer.toponyms import Toponym, without_osm_json
from modelserver.linking.examples import ExampleBuilder
from modelserver.linking.places import Places
from modelserver.linking.ranker import LinearRanker, Ranker
from modelserver.slicing import slices
from modelserver.tagging.ensemble import Ensemble, TransformerOutput
from modelserver.tagging.gazetteer_matches import with_matches
from modelserver.tagging.namesakes import find_namesakes
from modelserver.tagging.tagger import Example, Prediction, best_spans
from modelserver.tagging.type_priors import PlaceType
from modelserver.text.masking import mask
from modelserver.text.spans import Span

BATCH_SIZE = 500  # posts
MAX_CANDIDATES = 9  # one for each digit key of the link page

# Stands in for a tagger's transformer, for a caller that keeps its output from one run to the next.
RunTransformer = Callable[[Sequence[Example]], TransformerOutput]


class Text(NamedTuple):
    id: str
    text: str
    event: str = ""
    spans: Sequence[Span] | None = None  # if given, these are linked and the tagger is not run


class Ranked(NamedTuple):
    toponyms: list[Toponym]  # best first
    is_confident: bool  # whether the first is likelier than "none of these"


class Geoparser:
    """`tagger_for` gives a language's tagger. It is called only for the languages that come up."""

    def __init__(
        self,
        place_types: Sequence[PlaceType],
        places: Places,
        tagger_for: Callable[[str], Ensemble],
        ranker: Ranker | None = None,
    ) -> None:
        self.place_types = place_types
        self.places = places
        self.tagger_for = tagger_for
        self.ranker = ranker or LinearRanker()

    def geoparse(self, texts: Iterable[Text], language_of: Callable[[str], str]) -> Iterator[dict[str, Any]]:
        """One record for each text, in order, in the form of a release's lines."""
        masked = (text._replace(text=mask(text.text)) for text in texts)
        for batch in slices(masked, BATCH_SIZE):
            spans = self._find_spans(batch, language_of)
            builders = self._builders_for(batch, spans)
            for text, own_spans in zip(batch, spans, strict=True):
                mentions = [self._mention(builders[text.event], text.text, span, own_spans) for span in own_spans]
                yield {"tweet_id": text.id, "text": text.text, "event": text.event, "location_mentions": mentions}

    def predict(
        self, examples: Sequence[Example], lang: str, run_transformer: RunTransformer | None = None
    ) -> list[list[Prediction]]:
        """The possible mentions of masked posts that are all in one language."""
        examples = match_names(examples, self.places)
        from_transformer = run_transformer(examples) if run_transformer else None
        return self.tagger_for(lang).predict(examples, from_transformer)

    def tag(
        self, examples: Sequence[Example], lang: str, run_transformer: RunTransformer | None = None
    ) -> list[list[Span]]:
        return [best_spans(predictions) for predictions in self.predict(examples, lang, run_transformer)]

    def example_builder(self, event: str, more_names: Iterable[str] = ()) -> ExampleBuilder:
        return ExampleBuilder(self.places, self.place_types, event, more_names)

    def rank(self, builder: ExampleBuilder, text: str, span: Span, other_spans: Sequence[Span]) -> Ranked:
        scored = self.ranker.rank(builder.example(text, span, other_spans))
        toponyms = [toponym for toponym, _ in scored]
        return Ranked(toponyms, is_confident=bool(scored) and scored[0][1] > 0)

    def _find_spans(self, texts: Sequence[Text], language_of: Callable[[str], str]) -> list[Sequence[Span]]:
        # Retweets are common, so each distinct text is tagged once.
        distinct = dict.fromkeys(Example(text.text, event=text.event) for text in texts if text.spans is None)
        by_language: dict[str, list[Example]] = defaultdict(list)
        for example in distinct:
            by_language[language_of(example.text)].append(example)
        found: dict[Example, list[Span]] = {}
        for lang, examples in by_language.items():
            found.update(zip(examples, self.tag(examples, lang), strict=True))
        return [found[Example(text.text, event=text.event)] if text.spans is None else text.spans for text in texts]

    def _builders_for(self, texts: Sequence[Text], spans: Sequence[Sequence[Span]]) -> dict[str, ExampleBuilder]:
        """One for each event. The batch's own mentions help to say where the event is."""
        names: dict[str, list[str]] = defaultdict(list)
        for text, own_spans in zip(texts, spans, strict=True):
            names[text.event] += [text.text[start:end] for start, end, _ in own_spans]
        return {event: self.example_builder(event, own_names) for event, own_names in names.items()}

    def _mention(self, builder: ExampleBuilder, text: str, span: Span, spans: Sequence[Span]) -> dict[str, Any]:
        ranked = self.rank(builder, text, span, [other for other in spans if other != span])
        candidates = [without_osm_json(toponym) for toponym in ranked.toponyms[:MAX_CANDIDATES]]
        type_names = {place_type.code: place_type.name for place_type in self.place_types}
        return {
            "text": text[span.start : span.end],
            "type": type_names.get(span.type, span.type),
            "start_offset": span.start,
            "end_offset": span.end,
            "toponym": candidates[0] if ranked.is_confident else None,
            "candidates": candidates,
        }


def match_names(examples: Sequence[Example], places: Places) -> list[Example]:
    """The examples with the gazetteers' names found in them. Taggers are trained on these too."""
    lookup = partial(find_namesakes, places.indexes())
    countries = {event: places.area(event).countries for event in {example.event for example in examples}}
    matched = []
    for batch in slices(examples, BATCH_SIZE):
        matched += with_matches(batch, lookup, countries)
    return matched
