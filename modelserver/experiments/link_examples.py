"""A release's linked mentions as rankers see them. Every ranker gets the candidates that a project would offer."""

from collections import defaultdict
from collections.abc import Sequence

from modelserver.experiments.corpus import Corpus, Post
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.index import Index
from modelserver.linking.candidates import LinkExample
from modelserver.linking.examples import ExampleBuilder
from modelserver.linking.places import RECENT_POSTS, InMemoryPlaces, Search
from modelserver.progress import Progress, no_progress
from modelserver.text.names import mention_key
from modelserver.text.spans import Span


def train_split_places(corpora: Sequence[Corpus], world: Index, search: Search) -> InMemoryPlaces:
    """The events' countries, and the names in their train posts. It has no links yet."""
    areas = {}
    train_posts: dict[str, list[Post]] = defaultdict(list)
    for corpus in corpora:
        for event, countries in corpus.countries.items():
            areas[event] = Area(tuple(countries))
        for post in corpus.train:
            train_posts[post.event].append(post)

    def recent_names(event: str) -> list[str]:
        return [_key(post, span) for post in train_posts[event][-RECENT_POSTS:] for span in post.places]

    return InMemoryPlaces([world], search, areas, recent_names)


def link_examples(
    corpus: Corpus, places: InMemoryPlaces, use_links: bool = True, progress: Progress = no_progress
) -> dict[str, list[LinkExample]]:
    """By post id, an example for each mention that was linked or found unresolvable.

    A train post knows the links of the train posts before it. A dev or test post knows all of train's, and no others.
    """
    events = {post.event for post in corpus.posts}
    builders = {event: ExampleBuilder(places, corpus.place_types, event) for event in events}
    examples: dict[str, list[LinkExample]] = {}
    posts = corpus.posts
    for done, post in enumerate(posts):
        progress(done, len(posts))
        decided = [span for span, place in post.places.items() if place or span in post.unresolvable]
        examples[post.id] = []
        for span in decided:
            other_spans = [other for other in post.places if other != span]
            example = builders[post.event].example(post.text, span, other_spans)
            examples[post.id].append(example._replace(gold=post.places[span]))
        is_train = done < len(corpus.train)
        if use_links and is_train:
            for span in decided:
                places.add_link(post.event, _key(post, span), post.places[span])
    return examples


def _key(post: Post, span: Span) -> str:
    return mention_key(post.text[span.start : span.end])
