"""The quick learner: a CRF that finds mentions, and a classifier that types them. It trains in seconds.

The CRF knows no types. That way every label helps it to find mentions, and it trains ten times faster.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pycrfsuite

from modelserver.progress import Progress, no_progress
from modelserver.tagging.features import MarkedRate, token_features, type_features
from modelserver.tagging.gazetteer_matches import bare_name, match_in, names_in, phrases, word_key
from modelserver.tagging.tagger import Example, Prediction, Tagger, possible_mentions
from modelserver.tagging.type_priors import PlaceType, likely_types
from modelserver.text.bio import to_bio
from modelserver.text.names import name_key
from modelserver.text.tokens import Token
from modelserver.text.words import tokens_of

NAMES_FILE = "names.json"
BORDERS_FILE = "borders.crfsuite"
TYPES_FILE = "types.crfsuite"
TYPE_SETTINGS = {"c2": 1.0, "max_iterations": 60, "feature.possible_states": True}
MAX_NAME_WORDS = 6
# How much the type classifier counts beside the type priors. For a new name, this grows with the labels.
WEIGHT_ON_MARKED_NAME = 0.95
MENTIONS_FOR_HALF_WEIGHT = 100


def border_settings(posts: int) -> dict[str, float]:
    """A few labels should be believed at once. Among thousands many are mistakes, so regularisation grows."""
    scale = min(max(1.0, (posts / 3000) ** 2), 12.0)
    return {"c1": 0.02 * scale, "c2": 0.3 * scale, "max_iterations": 60, "feature.possible_transitions": True}


class CrfTagger(Tagger):
    def __init__(self, place_types: Sequence[PlaceType] = (), files: Mapping[str, bytes] | None = None) -> None:
        """`files` are those of a fitted tagger."""
        self.place_types = tuple(place_types)
        self.files = dict(files or {})
        names = json.loads(self.files.get(NAMES_FILE, b"{}"))
        # For each name key, how many training posts have it as a mention, and how many have it at all.
        self.marked = Counter[str](names.get("marked"))
        self.seen = Counter[str](names.get("seen"))
        self.mentions = self.marked.total()
        self.events: list[str] = names.get("events", [])
        self.words: set[str] = set(names.get("words", ()))

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        tokens = [tokens_of(example, learning=True) for example in examples]
        self._count_names(examples, tokens)
        border_trainer = pycrfsuite.Trainer(params=border_settings(len(examples)), verbose=False)
        type_trainer = pycrfsuite.Trainer(params=TYPE_SETTINGS, verbose=False)
        for example, own_tokens in zip(examples, tokens, strict=True):
            if own_tokens:
                rates = self._marked_rates(example, own_tokens, training=True)
                untyped_tags = [tag[0] for tag in to_bio(own_tokens, example.spans)]
                border_trainer.append(token_features(example, own_tokens, rates), untyped_tags)
            for start, end, code in example.spans:
                type_trainer.append([type_features(example, start, end, self.place_types)], [code])
        names = {"marked": self.marked, "seen": self.seen, "events": self.events, "words": sorted(self.words)}
        self.files = {NAMES_FILE: json.dumps(names).encode()}
        trainers = {BORDERS_FILE: border_trainer, TYPES_FILE: type_trainer}
        with tempfile.TemporaryDirectory() as folder:
            for step, (name, trainer) in enumerate(trainers.items()):
                progress(step, len(trainers))
                if self.marked:
                    trainer.train(f"{folder}/{name}")
                    self.files[name] = Path(folder, name).read_bytes()

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        return self.add_types(examples, self.predict_untyped(examples))

    def predict_untyped(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        model = self._open(BORDERS_FILE)
        if model is None:
            return [[] for _ in examples]
        known_tags = model.labels()

        def marginals(tag: str, length: int) -> list[float]:
            if tag not in known_tags:
                return [0.0] * length
            return [model.marginal(tag, position) for position in range(length)]

        predictions = []
        for example in examples:
            tokens = self._tokens(example)
            model.set(token_features(self._with_trained_event(example), tokens, self._marked_rates(example, tokens)))
            mentions = possible_mentions(tokens, marginals("B", len(tokens)), marginals("I", len(tokens)))
            predictions.append([Prediction(tokens[first][0], tokens[last][1], p, {}) for first, last, p in mentions])
        return predictions

    def add_types(
        self, examples: Sequence[Example], predictions: Sequence[Sequence[Prediction]]
    ) -> list[list[Prediction]]:
        """The same predictions with this tagger's types. Unfitted, it goes by the gazetteer and the name's words."""
        model = self._open(TYPES_FILE)
        codes = model.labels() if model else []
        if self.place_types:
            current_codes = {place_type.code for place_type in self.place_types}
            codes = [code for code in codes if code in current_codes]

        def with_types(example: Example, prediction: Prediction) -> Prediction:
            start, end = prediction.offsets
            name = bare_name(example, start, end)
            prior = likely_types(name, match_in(example, start, end), self.place_types)
            if not model or not codes:
                return prediction._replace(types=prior)
            model.set([type_features(self._with_trained_event(example), start, end, self.place_types)])
            if name in self.marked or word_key(example.text[start:end]) in self.marked:
                weight = WEIGHT_ON_MARKED_NAME
            else:
                weight = self.mentions / (self.mentions + MENTIONS_FOR_HALF_WEIGHT)
            learned = {code: weight * model.marginal(code, 0) for code in codes}
            types = {code: (1 - weight) * prior.get(code, 0) + learned.get(code, 0) for code in prior or codes}
            return prediction._replace(types=types)

        typed = []
        for example, untyped in zip(examples, predictions, strict=True):
            typed.append([with_types(example, prediction) for prediction in untyped])
        return typed

    def predict_marked_names(self, example: Example) -> list[Prediction]:
        """The names that people have marked, each as likely as they were to mark it."""
        if not self.marked:
            return []
        rates = self._marked_rates(example, self._tokens(example))
        return [Prediction(start, end, rate, {}) for start, end, rate in rates]

    def has_new_word(self, name: str) -> bool:
        """Whether it has a word that no training post had."""
        return bool(self.words) and any(word.isalpha() and word not in self.words for word in word_key(name).split())

    def _count_names(self, examples: Sequence[Example], tokens: Sequence[Sequence[Token]]) -> None:
        self.marked = Counter()
        self.words = set()
        for example in examples:
            self.marked.update(_mention_keys(example))
            self.words.update(filter(str.isalpha, name_key(example.text).split()))
        self.seen = Counter()
        for example, own_tokens in zip(examples, tokens, strict=True):
            self.seen.update({name for _, _, name in self._marked_names_in(example.text, own_tokens)})
        self.mentions = self.marked.total()
        self.events = sorted({example.event for example in examples})

    def _with_trained_event(self, example: Example) -> Example:
        """A model of one event has put weight on that event's features, so it reads every post as of that event."""
        return example._replace(event=self.events[0]) if len(self.events) == 1 else example

    def _open(self, name: str) -> pycrfsuite.Tagger | None:
        """A new one each time, since it holds the post that it is reading and so cannot be shared between threads."""
        if name not in self.files:
            return None
        model = pycrfsuite.Tagger()
        model.open_inmemory(self.files[name])
        return model

    def _tokens(self, example: Example) -> list[Token]:
        """Also cut where a name that people have marked follows an attached Arabic preposition."""
        if example.text.isascii():
            return tokens_of(example)
        cuts = [start for start, _, name in names_in(example.text) if name in self.marked]
        return tokens_of(example, cuts=cuts)

    def _marked_names_in(self, text: str, tokens: Iterable[Token]) -> list[tuple[int, int, str]]:
        return [(start, end, key) for start, end, key in phrases(text, tokens, MAX_NAME_WORDS) if key in self.marked]

    def _marked_rates(self, example: Example, tokens: Sequence[Token], training: bool = False) -> list[MarkedRate]:
        """In training, the post's own labels are left out of the counts, or they would give its answer away."""
        own_keys = _mention_keys(example) if training else set()
        rates = []
        for start, end, key in self._marked_names_in(example.text, tokens):
            marked = self.marked[key] - int(key in own_keys)
            seen = self.seen[key] - int(training)
            rates.append((start, end, marked / (max(seen, marked) + 0.5)))
        return rates


def _mention_keys(example: Example) -> set[str]:
    return {word_key(example.text[span.start : span.end]) for span in example.spans}
