"""Training the link ranker on decided links, each seen as it would have been before it was decided."""

from collections.abc import Sequence
from functools import partial

from django.db.models import Prefetch

from annotator.learning import provenance, registry
from annotator.learning.geoparsing import load_ranker, read_place_types
from annotator.learning.models import ModelKind, Version
from annotator.learning.project_places import ProjectPlaces
from annotator.learning.training_data import ENOUGH_DEV, decided_posts, digest_of, may_be_held_out
from annotator.learning.triggers import forget_if_outdated
from annotator.posts.models import Mention, Sample
from annotator.projects.models import Project
from annotator.workflow.models import Link
from modelserver.linking.candidates import LinkExample
from modelserver.linking.examples import ExampleBuilder
from modelserver.linking.places import InMemoryPlaces, search_indexes
from modelserver.linking.ranker import LinearRanker, Ranker

MAX_TRAINING_LINKS = 5000
MAX_SCORED_LINKS = 1000


def train_ranker(project: Project) -> Version | None:
    pool = latest_links(project, Sample.POOL, MAX_TRAINING_LINKS)
    digest = digest_of([link.pk for link in pool])
    if not pool or not registry.needs_training(project, ModelKind.RANKER, "", digest):
        return None

    replay = Replay(project)
    examples = {link: replay.example(link, remember=True) for link in pool}
    dev = [replay.example(link) for link in latest_links(project, Sample.DEV, MAX_SCORED_LINKS)]
    control = [replay.example(link) for link in latest_links(project, Sample.CONTROL, MAX_SCORED_LINKS)]
    training_links = pool
    if len(dev) < ENOUGH_DEV:
        dev += [examples[link] for link in pool if may_be_held_out(link.mention.post)]
        training_links = [link for link in pool if not may_be_held_out(link.mention.post)]

    ranker = LinearRanker()
    ranker.fit([examples[link] for link in training_links])
    old_ranker = load_ranker(registry.current(project, ModelKind.RANKER))
    scores = {"dev": _scores(ranker, dev), "dev_before": _scores(old_ranker, dev), "control": _scores(ranker, control)}
    version = Version(
        project=project,
        kind=ModelKind.RANKER,
        examples=len(training_links),
        digest=digest,
        settings={"firmness": ranker.l2, "last_link": pool[-1].pk, "weights": ranker.weights},
        scores=scores,
    )
    mentions = [[link.mention.post.external_id, link.mention.start] for link in training_links]
    accepted = scores["dev"]["first_right"] >= scores["dev_before"]["first_right"]
    registry.add(version, {provenance.MENTIONS: registry.as_json(mentions)}, accepted)
    forget_if_outdated(version, list({link.mention.post_id for link in training_links}))
    return version


class Replay:
    """Makes examples of links in order, each knowing only the links remembered before it."""

    def __init__(self, project: Project) -> None:
        now = ProjectPlaces(project)
        indexes = now.indexes()
        self.places = InMemoryPlaces(
            indexes,
            partial(search_indexes, indexes),
            areas={name: now.area(name) for name in now.events},
            recent_names=now.recent_names,
        )
        place_types = read_place_types(project)
        self.builders = {event.pk: ExampleBuilder(self.places, place_types, name) for name, event in now.events.items()}

    def example(self, link: Link, remember: bool = False) -> LinkExample:
        mention = link.mention
        builder = self.builders[mention.event_id]
        other_spans = [other.span for other in mention.post.mentions.all() if other.pk != mention.pk]
        example = builder.example(mention.post.masked, mention.span, other_spans)
        if remember:
            self.places.add_link(builder.event, mention.key, link.toponym)
        return example._replace(gold=link.toponym)


def latest_links(project: Project, sample: str, limit: int) -> list[Link]:
    """In the order in which they were made."""
    links = Link.objects.current().filter(mention__post__in=decided_posts(project, sample))
    other_mentions = Prefetch("mention__post__mentions", Mention.objects.current())
    latest_first = links.select_related("mention__post").prefetch_related(other_mentions).order_by("-pk")[:limit]
    return list(latest_first)[::-1]


def _scores(ranker: Ranker, examples: Sequence[LinkExample]) -> dict[str, float]:
    """`first_right` is the share of linked mentions whose first candidate is their place."""
    linked = [example for example in examples if example.gold]
    right = 0
    for example in linked:
        scores = ranker.scores(example)
        if scores and scores.index(max(scores)) == example.gold_index:
            right += 1
    return {"first_right": right / len(linked) if linked else 0.0, "links": len(linked)}
