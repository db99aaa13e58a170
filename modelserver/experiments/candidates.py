"""What every ranker is given for a mention: a gazetteer's hits, and what the train split's links say of its name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from modelserver.experiments.corpus import Corpus, Post
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.candidates import LinkExample, Precedent, gathered, query_for
from modelserver.tagging.gazetteer_matches import word_key
from modelserver.text.spans import Span

Search = Callable[[str, tuple[str, ...]], Sequence[Toponym]]  # from a name and its event's countries; best first
USUAL = 10
Link = tuple[str, str | None]  # an event, and the id of the toponym that a name was given there


class Candidates:
    """Only train's links are held, so the gold of a dev or test mention cannot become its candidate.

    Nor can that of a train mention: its own post's links are left out, or a ranker would learn to trust them wholly.
    """

    def __init__(self, corpus: Corpus, search: Search, remember: bool) -> None:
        self.corpus, self.search = corpus, cache(search)
        self.levels = {kind.code: kind.levels for kind in corpus.kinds}
        self.places: dict[str | None, Toponym] = {}
        self.by_name: dict[str, Counter[Link]] = defaultdict(Counter)
        self.by_event: dict[str, Counter[str]] = defaultdict(Counter)
        self.own: dict[str, dict[str, Counter[Link]]] = defaultdict(lambda: defaultdict(Counter))
        for post in corpus.train if remember else ():
            for span, place in post.places.items():
                if place:
                    self.places.setdefault(place["id"], place)
                    self.by_event[post.event][place["id"]] += 1
                if place or span in post.unresolvable:
                    key, link = word_key(post.text[span.start : span.end]), (post.event, place["id"] if place else None)
                    self.by_name[key][link] += 1
                    self.own[post.id][key][link] += 1

    def examples(self, post: Post) -> dict[Span, LinkExample]:
        """One for each mention that was linked or found unresolvable."""
        decided = [span for span, place in post.places.items() if place or span in post.unresolvable]
        found = {span: self._example(post, span) for span in post.places} if decided else {}
        likely = {
            span: max(it.candidates, key=lambda candidate: candidate.links).toponym
            for span, it in found.items()
            if it.candidates
        }
        return {span: found[span]._replace(neighbours=[likely[s] for s in likely if s != span]) for span in decided}

    def _example(self, post: Post, span: Span) -> LinkExample:
        name, countries = post.text[span.start : span.end], tuple(self.corpus.countries.get(post.event, ()))
        links = self.by_name[word_key(name)] - self.own[post.id][word_key(name)]
        precedents = (
            Precedent(self.places.get(toponym), count * (event == post.event), count * (event != post.event))
            for (event, toponym), count in links.most_common()
        )
        candidates = gathered(self.search(query_for(post.text, span.start, span.end), countries), precedents)
        named = self.by_event[post.event]
        return LinkExample(
            post.text, span.start, span.end, candidates, self.levels[span.type], countries,
            usual=[(self.places[toponym], count / named.total()) for toponym, count in named.most_common(USUAL)],
            unresolved=links[post.event, None], gold=post.places[span],
        )  # fmt: skip
