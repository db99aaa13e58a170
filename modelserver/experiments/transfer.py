"""Transfer from one corpus to another, in Khanal et al.'s three ways."""

from typing import Any, NamedTuple

from modelserver.experiments.corpus import Corpus, Post
from modelserver.experiments.systems import ExperimentError
from modelserver.text.names import name_key
from modelserver.text.tokens import tokenize
from modelserver.text.words import plain


class Transfer(NamedTuple):
    mode: str  # "zero-shot" applies the source's model, "embedding" goes on from its encoder, "model" from all of it
    source: Corpus

    @property
    def about(self) -> dict[str, Any]:
        events = sorted({post.event for post in self.source.train})
        return {"mode": self.mode, "release": self.source.name, "events": events, "posts": len(self.source.train)}

    def apart_from(self, target: Corpus) -> "Transfer":
        """Less the source's posts that the target is scored on: two releases may well share some."""
        scored = [*target.dev, *target.test]
        scored_ids = {(post.event, post.id) for post in scored}
        scored_texts = {_wording(post.text) for post in scored}

        def is_unseen(post: Post) -> bool:
            return (post.event, post.id) not in scored_ids and _wording(post.text) not in scored_texts

        source = self.source.where(is_unseen)
        source_codes = {span.type for post in source.train for span in post.places}
        foreign = source_codes - {place_type.code for place_type in target.place_types}
        if foreign and self.mode != "embedding":
            raise ExperimentError(
                f"{target.name} lacks the source's types {', '.join(sorted(foreign))}. "
                "Between type sets, only embedding-level transfer makes sense."
            )
        return self._replace(source=source)

    def stages(self, target: Corpus) -> list[Corpus]:
        """What is trained on, in order."""
        return [self.source] if self.mode == "zero-shot" else [self.source, target]

    def hand_over(self, tagger: Any, target: Corpus) -> None:
        if self.mode == "embedding":
            tagger.new_head([place_type.code for place_type in target.place_types])


def _wording(text: str) -> str:
    """The same for a retweet, and for a copy with another link."""
    words = [plain(text[start:end]) for start, end in tokenize(text)]
    return name_key(" ".join(words)).removeprefix("rt ")
