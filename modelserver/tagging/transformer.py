"""A transformer that tags each token. It starts from an encoder, a pretrained NER model or an earlier version."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from transformers import AutoModelForTokenClassification, AutoTokenizer

from modelserver.evaluation.span_scores import span_score
from modelserver.progress import Progress, no_progress
from modelserver.tagging import devices, training
from modelserver.tagging.base_models import PLACE_LABELS
from modelserver.tagging.tagger import Example, Prediction, Tagger, possible_mentions
from modelserver.text.bio import to_bio
from modelserver.text.tokens import Token
from modelserver.text.words import plain, tokens_of

WINDOW = 128  # word pieces, with the two special ones
MARGIN = 16  # pieces at a window's cut end that serve as context only
PIECES_PER_WORD = 8
PIECES_PER_BATCH = 16_384 if devices.on_gpu() else 1024
# Counting each post once an epoch. This keeps a run to minutes.
POSTS_PER_RUN = 100_000 if devices.on_gpu() else 10_000
HEAD_RATE_FACTOR = 20
MIN_TYPE_PROBABILITY = 0.01

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Window(NamedTuple):
    post: int
    pieces: list[int]
    words: range  # those of the post's words that this window tags
    first_pieces: list[int]  # where each of them starts among the pieces


class TransformerTagger(Tagger):
    """Until it is fitted, a pretrained NER model gives its places as predictions that have no type."""

    schedule: training.Schedule | None = None  # overrides `default_schedule`
    last_schedule: training.Schedule | None = None  # what the last `fit` used
    batch_size = 16
    # The share of the layers, from the bottom, that are frozen in a model that knows places already.
    frozen_share = 1 / 3

    def __init__(self, source: str | Path, types: Sequence[str] = ()) -> None:
        self.types = list(types)
        self.tokenizer = AutoTokenizer.from_pretrained(source, add_prefix_space=True, trust_remote_code=False)
        torch.manual_seed(0)
        self.model = AutoModelForTokenClassification.from_pretrained(
            source, use_safetensors=True, dtype=torch.float32, trust_remote_code=False
        )
        self.model.to(devices.device())

    @classmethod
    def load_tuned(cls, folder: Path) -> "TransformerTagger":
        """Load what `save` wrote."""
        tagger = cls(folder)
        tagger.types = [label.removeprefix("B-") for label in tagger.labels if label.startswith("B-")]
        return tagger

    def save(self, folder: Path) -> None:
        """In the form that `transformers` reads."""
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @property
    def labels(self) -> list[str]:
        return [self.model.config.id2label[index] for index in range(self.model.config.num_labels)]

    def default_schedule(self, posts: int) -> training.Schedule:
        max_epochs = 3 if self._knows_places() else 6
        affordable_epochs = max(1, round(POSTS_PER_RUN / max(posts, 1)))
        # 1e-4 suits BERT-base, whose width is 768. Narrower models need a higher rate.
        rate = 1e-4 * 768 / max(self.model.config.hidden_size, 32)
        return training.Schedule(min(max_epochs, affordable_epochs), rate)

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        self.types = self.types or sorted({span.type for example in examples for span in example.spans})
        schedule = self.schedule or self.default_schedule(len(examples))
        self.last_schedule = schedule
        self._freeze(self.frozen_share if self._knows_places() else 0)
        self._replace_head()
        tokens = [tokens_of(example, learning=True) for example in examples]
        label_ids = self.model.config.label2id
        tags = []
        for example, words in zip(examples, tokens, strict=True):
            tags.append([label_ids[tag] for tag in to_bio(words, example.spans)])
        windows = self._windows(examples, tokens)
        # A fixed divisor gives each word the same weight, in a batch of short posts as in one of long ones.
        mean_words = sum(map(len, tags)) / max(1, len(windows))

        def loss(batch: Sequence[Window]) -> torch.Tensor:
            targets = torch.tensor([tags[window.post][word] for window in batch for word in window.words])
            logits = self._logits(batch)
            total = torch.nn.functional.cross_entropy(logits, targets.to(logits.device), reduction="sum")
            return total / (mean_words * len(batch))

        def batches(rng: random.Random) -> list[list[Window]]:
            return training.batches_by_length(windows, self.batch_size, lambda window: len(window.pieces), rng)

        def dev_f1() -> float:
            return span_score([example.spans for example in dev], self.tag(dev)).f1

        head = list(self.model.classifier.parameters())
        body = [weight for weight in self.model.base_model.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [{"params": body}, {"params": head, "lr": HEAD_RATE_FACTOR * schedule.rate}]
        training.train(self.model, batches, loss, schedule, dev_f1 if dev else None, progress, groups)

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        labels = self.labels
        codes = [code for code in self.types or PLACE_LABELS if f"I-{code}" in labels]
        if not codes:
            return [[] for _ in examples]
        b_columns = [labels.index(f"B-{code}") for code in codes if f"B-{code}" in labels]
        i_columns = [labels.index(f"I-{code}") for code in codes]
        tokens = [tokens_of(example) for example in examples]
        predictions = []
        for words, probabilities in zip(tokens, self._label_probabilities(examples, tokens), strict=True):
            predictions.append(self._decode(words, codes, probabilities[:, b_columns], probabilities[:, i_columns]))
        return predictions

    def _decode(
        self, words: Sequence[Token], codes: Sequence[str], b_by_type: np.ndarray, i_by_type: np.ndarray
    ) -> list[Prediction]:
        """The arrays have a row for each word and a column for each code."""
        begins = b_by_type.sum(1).tolist()
        continues = i_by_type.sum(1).tolist()
        if not self.types:
            begins, continues = _join_touching_words(words, begins, continues)
        predictions = []
        for first, last, probability in possible_mentions(words, begins, continues):
            types = {}
            if self.types:
                mass = (b_by_type + i_by_type)[first : last + 1].sum(0)
                shares = zip(codes, (mass / mass.sum()).tolist(), strict=True)
                types = {code: share for code, share in shares if share >= MIN_TYPE_PROBABILITY}
            predictions.append(Prediction(words[first][0], words[last][1], probability, types))
        return predictions

    def _knows_places(self) -> bool:
        return any(f"I-{code}" in self.labels for code in (*self.types, *PLACE_LABELS))

    def _replace_head(self) -> None:
        """One output for each of our tags. A tag keeps what the model knew of it, or else what it knew of places."""
        old_labels = self.labels
        labels = ["O"]
        for code in self.types:
            labels += [f"B-{code}", f"I-{code}"]
        old_head = self.model.classifier
        head = torch.nn.Linear(old_head.in_features, len(labels), device=old_head.weight.device)
        with torch.no_grad():
            # A tag that the model knew nothing of starts out unlikely beside O.
            head.weight.zero_()
            head.bias.fill_(-5.0)
            head.bias[0] = 0.0
            for row, label in enumerate(labels):
                stand_ins = [label] + [label[:2] + place for place in PLACE_LABELS]
                old_rows = [old_labels.index(name) for name in stand_ins if name in old_labels]
                if old_rows:
                    head.weight[row] = old_head.weight[old_rows[0]]
                    head.bias[row] = old_head.bias[old_rows[0]]
        self.model.classifier = head
        self.model.num_labels = len(labels)
        self.model.config.id2label = dict(enumerate(labels))
        self.model.config.label2id = {label: index for index, label in enumerate(labels)}

    def _freeze(self, share: float) -> None:
        body = self.model.base_model
        training.freeze_bottom(body, int(len(training.layers_of(body)) * share))
        # Dropout inside attention rules out its fused kernel, and that of the other parts is enough.
        for name, part in body.named_modules():
            if isinstance(part, torch.nn.Dropout) and "attention" in name:
                part.p = 0.0

    def _windows(self, examples: Sequence[Example], tokens: Sequence[Sequence[Token]]) -> list[Window]:
        """A long post is read in overlapping windows, and each of its words is tagged in one of them."""
        posts = []
        for example, own_tokens in zip(examples, tokens, strict=True):
            posts.append([plain(example.text[start:end]) for start, end in own_tokens])
        pieces_of = self._split_into_pieces(list(set().union(*posts)))
        opening, *closing = self.tokenizer("")["input_ids"]
        windows = []
        for post, words in enumerate(posts):
            pieces = [piece for word in words for piece in pieces_of[word]]
            word_starts = np.cumsum([0, *(len(pieces_of[word]) for word in words)])[:-1]
            first = 0
            while first < len(words):
                left = max(0, int(word_starts[first]) - MARGIN)
                right = left + WINDOW - 2
                stop = len(words) if right >= len(pieces) else int(np.searchsorted(word_starts, right - MARGIN))
                first_pieces = (word_starts[first:stop] - left + 1).tolist()
                windows.append(Window(post, [opening, *pieces[left:right], *closing], range(first, stop), first_pieces))
                first = stop
        return windows

    def _split_into_pieces(self, words: list[str]) -> dict[str, list[int]]:
        if not words:
            return {}
        encoded = self.tokenizer(words, add_special_tokens=False)["input_ids"]
        unknown = [self.tokenizer.unk_token_id]
        return {word: ids[:PIECES_PER_WORD] or unknown for word, ids in zip(words, encoded, strict=True)}

    def _logits(self, batch: Sequence[Window]) -> torch.Tensor:
        """A row for each word that the windows tag."""
        device = devices.device()
        width = max(len(window.pieces) for window in batch)
        padded = [window.pieces + [self.tokenizer.pad_token_id] * (width - len(window.pieces)) for window in batch]
        lengths = torch.tensor([len(window.pieces) for window in batch], device=device)
        mask = torch.arange(width, device=device) < lengths[:, None]
        logits = self.model(input_ids=torch.tensor(padded, device=device), attention_mask=mask).logits
        rows = [row * width + first for row, window in enumerate(batch) for first in window.first_pieces]
        return logits.flatten(0, 1)[rows].float()

    def _label_probabilities(self, examples: Sequence[Example], tokens: Sequence[Sequence[Token]]) -> list[np.ndarray]:
        """For each post, a row for each word and a column for each label."""
        probabilities = [np.zeros((len(words), len(self.labels)), np.float32) for words in tokens]
        windows = sorted(self._windows(examples, tokens), key=lambda window: -len(window.pieces))

        def softmax(batch: Sequence[Window]) -> np.ndarray:
            return self._logits(batch).softmax(1).cpu().numpy()

        done = 0
        while done < len(windows):
            batch_size = PIECES_PER_BATCH // len(windows[done].pieces)
            batch = windows[done : done + batch_size]
            for part, rows in devices.predict_in_parts(batch, softmax):
                for window in part:
                    probabilities[window.post][window.words.start : window.words.stop] = rows[: len(window.words)]
                    rows = rows[len(window.words) :]
            done += len(batch)
        return probabilities


def _join_touching_words(
    words: Sequence[Token], begins: list[float], continues: list[float]
) -> tuple[list[float], list[float]]:
    """A pretrained model learned `U.S.` as one word, and may say B of each of the four tokens that it is here."""
    for index in range(1, len(words)):
        if words[index - 1][1] == words[index][0]:
            moved = min(begins[index], begins[index - 1] + continues[index - 1])
            begins[index] -= moved
            continues[index] += moved
    return begins, continues
