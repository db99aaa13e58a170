"""Transfer from one corpus to another, in Khanal et al.'s three ways."""

from typing import Any, NamedTuple

from modelserver.experiments.corpus import Corpus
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
        ids, texts = {(post.event, post.id) for post in scored}, {_wording(post.text) for post in scored}
        source = self.source.where(lambda post: (post.event, post.id) not in ids and _wording(post.text) not in texts)
        foreign = {span.type for post in source.train for span in post.places} - {
            place_type.code for place_type in target.place_types
        }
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
    return name_key(" ".join(plain(text[start:end]) for start, end in tokenize(text))).removeprefix("rt ")
