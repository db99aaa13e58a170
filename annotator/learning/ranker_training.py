"""Training the link ranker on decided links, each seen as it would have been before it was decided."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Prefetch

from annotator.gazetteer.loaded_files import loaded_indexes
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.search import merged
from annotator.learning import registry, sources
from annotator.learning.data import ENOUGH_DEV, decided, digest_of, in_slice
from annotator.learning.models import Version
from annotator.learning.ranking import SEARCHED, Linker, ranker_of
from annotator.learning.triggers import forget_if_outdated
from annotator.posts.models import Mention, Sample
from annotator.projects.models import Event, Project
from annotator.workflow.models import Link
from modelserver.gazetteer.query_matching import Matcher, best_first
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.candidates import LinkExample
from modelserver.linking.ranker import LinearRanker, Ranker

MOST_LEARNED, MOST_JUDGING = 5000, 1000


def teach_ranker(project: Project) -> Version | None:
    pool = links_of(project, Sample.POOL, MOST_LEARNED)
    digest = digest_of([link.pk for link in pool])
    if not pool or not registry.is_wanted(project, Version.Kind.RANKER, "", digest):
        return None
    replay = Replay(project)
    examples = {link: replay.example(link, remember=True) for link in pool}
    dev = [replay.example(link) for link in links_of(project, Sample.DEV, MOST_JUDGING)]
    held = {link for link in pool if len(dev) < ENOUGH_DEV and in_slice(link.mention.post.copy_key)}
    dev += [examples[link] for link in held]
    learned = [link for link in pool if link not in held]
    ranker = LinearRanker()
    ranker.fit([examples[link] for link in learned])
    scores = {
        "dev": _scores(ranker, dev),
        "dev_before": _scores(ranker_of(registry.current(project, Version.Kind.RANKER)), dev),
        "control": _scores(ranker, [replay.example(link) for link in links_of(project, Sample.CONTROL, MOST_JUDGING)]),
    }
    about = {"firmness": ranker.firmness, "last_link": pool[-1].pk, "weights": ranker.weights}
    version = Version(project=project, kind=Version.Kind.RANKER, settings=about, scores=scores)
    version.examples, version.digest = len(learned), digest
    mentions = [[link.mention.post.external_id, link.mention.start] for link in learned]
    parts = {sources.MENTIONS: registry.as_json(mentions)}
    registry.add(version, parts, better=scores["dev"]["first_right"] >= scores["dev_before"]["first_right"])
    forget_if_outdated(version, list({link.mention.post_id for link in learned}))
    return version


class Replay:
    """Goes through links in order, so that none is among its own precedents."""

    def __init__(self, project: Project) -> None:
        self.linkers = {event.pk: _SoFar(project, event, self) for event in project.events.all()}
        self.places: dict[str, Toponym | None] = {}

    def example(self, link: Link, remember: bool = False) -> LinkExample:
        mention, linker = link.mention, self.linkers[link.mention.event_id]
        others = [other.span for other in mention.post.mentions.all() if other.pk != mention.pk]
        example = linker.example(mention.post.masked, mention.span, others)
        if remember:
            linker.given.setdefault(mention.key, Counter())[link.toponym_id] += 1
            self.places[link.toponym_id] = link.toponym
        return example._replace(gold=link.toponym)


class _SoFar(Linker):
    """Knows only the links that the replay has passed."""

    def __init__(self, project: Project, event: Event, replay: Replay) -> None:
        super().__init__(project, event)
        self.replay, self.given = replay, dict[str, Counter[str]]()
        self.event_names, self.linked = self.given, self._linked

    def _linked(self, key: str, here: bool) -> list[tuple[Toponym | None, int]]:
        linkers = (linker for linker in self.replay.linkers.values() if (linker is self) == here)
        counts = sum((linker.given[key] for linker in linkers if key in linker.given), Counter[str]())
        return [(self.replay.places[place], count) for place, count in counts.most_common()]

    def _search(self, name: str) -> list[Toponym]:
        """Without the places that the project has adopted from its links, which would give the answers away."""
        matcher = Matcher([offline_index(), *loaded_indexes(self.project)], self.area, SEARCHED + 3)
        return merged((it.toponym for it in best_first(matcher.find(name))), SEARCHED)


def links_of(project: Project, sample: str, most: int) -> list[Link]:
    links = Link.objects.current().filter(mention__post__in=decided(project, sample)).select_related("mention__post")
    mentions = Prefetch("mention__post__mentions", Mention.objects.current())
    return list(links.prefetch_related(mentions).order_by("-pk")[:most])[::-1]


def _scores(ranker: Ranker, examples: Sequence[LinkExample]) -> dict[str, float]:
    """`first_right` is the share of linked mentions whose first candidate is their place."""
    linked = [example for example in examples if example.gold]
    right = 0
    for example in linked:
        scores = ranker.scores(example)
        right += bool(scores) and scores.index(max(scores)) == example.answer
    return {"first_right": right / len(linked) if linked else 0.0, "links": len(linked)}
