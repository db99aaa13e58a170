"""The quick learner: a CRF that finds mentions, and a classifier that types them. It trains in seconds.

Finding them without types lets every label teach the one thing, and makes training ten times quicker.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pycrfsuite

from modelserver.progress import Progress, no_progress
from modelserver.tagging.features import Share, token_features, type_features
from modelserver.tagging.gazetteer_matches import bare_name, match_in, names_in, phrases, word_key
from modelserver.tagging.tagger import Example, Prediction, Tagger, possible_mentions
from modelserver.tagging.type_priors import PlaceType, likely_types
from modelserver.text.bio import to_bio
from modelserver.text.names import name_key
from modelserver.text.tokens import Token
from modelserver.text.words import tokens_of

TYPE_SETTINGS = {"c2": 1.0, "max_iterations": 60, "feature.possible_states": True}


def border_settings(posts: int) -> dict[str, float]:
    """A few labels should be believed at once. Among thousands, many are slips that should not be learned."""
    firmness = min(max(1.0, (posts / 3000) ** 2), 12.0)
    return {"c1": 0.02 * firmness, "c2": 0.3 * firmness, "max_iterations": 60, "feature.possible_transitions": True}


class CrfTagger(Tagger):
    def __init__(self, place_types: Sequence[PlaceType] = (), files: Mapping[str, bytes] | None = None) -> None:
        """`files` are those of a fitted tagger."""
        self.place_types, self.files = tuple(place_types), dict(files or {})
        known = json.loads(self.files.get("names.json", b"{}"))
        # How many posts have each name as a mention, and how many have it at all.
        self.marked, self.seen = Counter[str](known.get("marked")), Counter[str](known.get("seen"))
        self.mentions = self.marked.total()
        self.events: list[str] = known.get("events", [])
        self.words: set[str] = set(known.get("words", ()))

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        tokens = [tokens_of(example, learning=True) for example in examples]
        marked = [{word_key(example.text[span.start : span.end]) for span in example.spans} for example in examples]
        self.marked, self.seen = Counter(name for names in marked for name in names), Counter()
        for example, words in zip(examples, tokens, strict=True):
            self.seen.update({name for _, _, name in self._known(example.text, words)})
        self.mentions = self.marked.total()
        self.events = sorted({example.event for example in examples})
        self.words = {word for example in examples for word in name_key(example.text).split() if word.isalpha()}
        borders = pycrfsuite.Trainer(params=border_settings(len(examples)), verbose=False)
        types = pycrfsuite.Trainer(params=TYPE_SETTINGS, verbose=False)
        for example, words, own in zip(examples, tokens, marked, strict=True):
            if words:
                features = token_features(example, words, self._shares(example, words, own))
                borders.append(features, [tag[0] for tag in to_bio(words, example.spans)])
            for start, end, code in example.spans:
                types.append([type_features(example, start, end, self.place_types)], [code])
        known = {"marked": self.marked, "seen": self.seen, "events": self.events, "words": sorted(self.words)}
        self.files = {"names.json": json.dumps(known).encode()}
        with tempfile.TemporaryDirectory() as folder:
            for step, (name, trainer) in enumerate((("borders.crfsuite", borders), ("types.crfsuite", types))):
                progress(step, 2)
                if self.marked:
                    trainer.train(f"{folder}/{name}")
                    self.files[name] = Path(folder, name).read_bytes()

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        return self.add_types(examples, self.predict_untyped(examples))

    def predict_untyped(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        model = self._open("borders.crfsuite")
        if model is None:
            return [[] for _ in examples]
        predictions, tags = [], model.labels()
        for example in examples:
            tokens = tokens_of(example, cuts=self._attached(example.text))
            model.set(token_features(self._at_home(example), tokens, self._shares(example, tokens)))
            chances = ([model.marginal(tag, at) if tag in tags else 0 for at in range(len(tokens))] for tag in "BI")
            predictions.append(
                [Prediction(tokens[a][0], tokens[b][1], p, {}) for a, b, p in possible_mentions(tokens, *chances)]
            )
        return predictions

    def add_types(
        self, examples: Sequence[Example], predictions: Sequence[Sequence[Prediction]]
    ) -> list[list[Prediction]]:
        """The same predictions with this tagger's types. Unfitted, it goes by the gazetteer and the name's words."""
        model = self._open("types.crfsuite")
        wanted = {place_type.code for place_type in self.place_types}
        codes = [code for code in (model.labels() if model else ()) if code in wanted or not wanted]

        def types(example: Example, start: int, end: int) -> dict[str, float]:
            name = bare_name(example, start, end)
            chances = likely_types(name, match_in(example, start, end), self.place_types)
            if model and codes:
                model.set([type_features(self._at_home(example), start, end, self.place_types)])
                known = name in self.marked or word_key(example.text[start:end]) in self.marked
                trust = 0.95 if known else self.mentions / (self.mentions + 100)
                learned = {code: trust * model.marginal(code, 0) for code in codes}
                chances = {code: (1 - trust) * chances.get(code, 0) + learned.get(code, 0) for code in chances or codes}
            return chances

        return [
            [prediction._replace(types=types(example, prediction.start, prediction.end)) for prediction in found]
            for example, found in zip(examples, predictions, strict=True)
        ]

    def predict_marked_names(self, example: Example) -> list[Prediction]:
        """The names that people have marked, each as likely as they were to mark it."""
        shares = self._shares(example, tokens_of(example, cuts=self._attached(example.text))) if self.marked else ()
        return [Prediction(start, end, share, {}) for start, end, share in shares]

    def has_new_word(self, name: str) -> bool:
        """Whether it has a word that no post of those learned from had."""
        return bool(self.words) and any(word.isalpha() and word not in self.words for word in word_key(name).split())

    def _at_home(self, example: Example) -> Example:
        """What was learned from one event alone is spread over that event's features, and holds for any other too."""
        return example._replace(event=self.events[0]) if len(self.events) == 1 else example

    def _open(self, part: str) -> pycrfsuite.Tagger | None:
        """Afresh each time, since it holds the post in hand and so cannot be shared between threads."""
        if part not in self.files:
            return None
        model = pycrfsuite.Tagger()
        model.open_inmemory(self.files[part])
        return model

    def _known(self, text: str, tokens: Iterable[Token]) -> list[tuple[int, int, str]]:
        return [found for found in phrases(text, tokens, longest=6) if found[2] in self.marked]

    def _attached(self, text: str) -> list[int]:
        """Where a name that people have marked may follow an attached preposition."""
        return [] if text.isascii() else [start for start, _, name in names_in(text) if name in self.marked]

    def _shares(self, example: Example, tokens: Sequence[Token], own: set[str] | None = None) -> list[Share]:
        """`own` are the post's marked names when it is being learned from: it must not vouch for itself."""
        shares = []
        for start, end, name in self._known(example.text, tokens):
            marked, seen = self.marked[name] - (name in (own or ())), self.seen[name] - (own is not None)
            shares.append((start, end, marked / (max(seen, marked) + 0.5)))
        return shares
