"""A transformer that tags each token, started from an encoder, a pretrained NER model or an earlier self."""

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

WINDOW = 128  # word pieces
MARGIN = 16  # pieces at a window's cut end that serve as context only
PIECES_A_WORD = 8
PIECES_A_BATCH = 16_384 if devices.on_gpu() else 1024
POSTS_PER_RUN = 100_000 if devices.on_gpu() else 10_000  # counting each once an epoch: minutes, not hours

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Window(NamedTuple):
    post: int
    pieces: list[int]
    words: range  # those of the post's words that this window answers for
    firsts: list[int]  # where each of them starts among the pieces


def _joined(words: Sequence[Token], begins: list[float], continues: list[float]) -> tuple[list[float], list[float]]:
    """A pretrained model was taught `U.S.` as one word, and may say B of each of the four that it is to us."""
    for at in range(1, len(words)):
        if words[at - 1][1] == words[at][0]:
            moved = min(begins[at], begins[at - 1] + continues[at - 1])
            begins[at], continues[at] = begins[at] - moved, continues[at] + moved
    return begins, continues


class TransformerTagger(Tagger):
    """Until it is fitted, a pretrained NER model gives its places as predictions that have no type."""

    schedule: training.Schedule | None = None  # by default, as suits the model and the number of posts
    last_schedule: training.Schedule | None = None  # by the last `fit`
    batch_size = 16
    frozen_share = 1 / 3  # of the layers, from the bottom, in a model that knows places: they have little to learn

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
        """What `save` wrote."""
        tagger = cls(folder)
        tagger.types = [label[2:] for label in tagger.labels if label.startswith("B-")]
        return tagger

    @property
    def labels(self) -> list[str]:
        return [self.model.config.id2label[index] for index in range(self.model.config.num_labels)]

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        self.types = self.types or sorted({span.type for example in examples for span in example.spans})
        schedule = self.last_schedule = self.schedule or self.default_schedule(len(examples))
        self._freeze(self.frozen_share if self._knows_places() else 0)
        self._fit_head()
        tokens = [tokens_of(example, learning=True) for example in examples]
        index = self.model.config.label2id
        tags = [[index[tag] for tag in to_bio(t, e.spans)] for t, e in zip(tokens, examples, strict=True)]
        windows = self._windows(examples, tokens)
        # A fixed divisor gives each word the same weight, in a batch of short posts as in one of long ones.
        usual = sum(map(len, tags)) / max(1, len(windows))

        def loss(batch: Sequence[Window]) -> torch.Tensor:
            wanted = torch.tensor([tags[window.post][word] for window in batch for word in window.words])
            logits = self._logits(batch)
            total = torch.nn.functional.cross_entropy(logits, wanted.to(logits.device), reduction="sum")
            return total / (usual * len(batch))

        def batches(chance: random.Random) -> list[list[Window]]:
            return training.batches_by_length(windows, self.batch_size, lambda window: len(window.pieces), chance)

        def score() -> float:
            return span_score([example.spans for example in dev], self.tag(dev)).f1

        head = [*self.model.classifier.parameters()]
        body = [weight for weight in self.model.base_model.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [{"params": body}, {"params": head, "lr": 20 * schedule.rate}]
        training.train(self.model, batches, loss, schedule, score if dev else None, progress, groups)

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        labels = self.labels
        codes = [code for code in self.types or PLACE_LABELS if f"I-{code}" in labels]
        if not codes:
            return [[] for _ in examples]
        tokens = [tokens_of(example) for example in examples]
        columns = [
            [labels.index(f"{prefix}-{code}") for code in codes if f"{prefix}-{code}" in labels] for prefix in "BI"
        ]
        predictions = []
        for words, chances in zip(tokens, self._chances(examples, tokens), strict=True):
            begins, continues = (chances[:, column] for column in columns)
            found, tags = [], (begins.sum(1).tolist(), continues.sum(1).tolist())
            for first, last, chance in possible_mentions(words, *tags if self.types else _joined(words, *tags)):
                types = {}
                if self.types:
                    mass = (begins + continues)[first : last + 1].sum(0)
                    types = {c: p for c, p in zip(codes, (mass / mass.sum()).tolist(), strict=True) if p >= 0.01}
                found.append(Prediction(words[first][0], words[last][1], chance, types))
            predictions.append(found)
        return predictions

    def save(self, folder: Path) -> None:
        """As `transformers` reads it."""
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def default_schedule(self, posts: int) -> training.Schedule:
        epochs = min(3 if self._knows_places() else 6, max(1, round(POSTS_PER_RUN / max(posts, 1))))
        return training.Schedule(epochs, rate=1e-4 * 768 / max(self.model.config.hidden_size, 32))

    def _knows_places(self) -> bool:
        return any(f"I-{code}" in self.labels for code in (*self.types, *PLACE_LABELS))

    def _fit_head(self) -> None:
        """One output for each of our tags. A tag keeps what the model knew of it, or else what it knew of places."""
        known, labels = self.labels, ["O", *(f"{prefix}-{code}" for code in self.types for prefix in "BI")]
        old = self.model.classifier
        head = torch.nn.Linear(old.in_features, len(labels), device=old.weight.device)
        with torch.no_grad():
            head.weight.zero_()
            head.bias.fill_(-5.0)[0] = 0.0
            for row, label in enumerate(labels):
                like = [name for name in (label, *(label[:2] + place for place in PLACE_LABELS)) if name in known]
                if like:
                    head.weight[row], head.bias[row] = old.weight[known.index(like[0])], old.bias[known.index(like[0])]
        self.model.classifier, self.model.num_labels = head, len(labels)
        self.model.config.id2label = dict(enumerate(labels))
        self.model.config.label2id = {label: index for index, label in enumerate(labels)}

    def _freeze(self, share: float) -> None:
        body = self.model.base_model
        layers: Any = next((part for part in body.modules() if isinstance(part, torch.nn.ModuleList)), [])
        for part in (
            getattr(body, "embeddings", body.get_input_embeddings()),
            *layers[: int(len(layers) * share)],
        ):
            part.requires_grad_(False)
        # Dropout inside attention rules out its fused kernel, and that of the other parts is enough.
        for name, part in body.named_modules():
            if isinstance(part, torch.nn.Dropout) and "attention" in name:
                part.p = 0.0

    def _windows(self, examples: Sequence[Example], tokens: Sequence[Sequence[Token]]) -> list[Window]:
        posts = [[plain(e.text[start:end]) for start, end in t] for e, t in zip(examples, tokens, strict=True)]
        distinct = list({word for words in posts for word in words})
        encoded = self.tokenizer(distinct, add_special_tokens=False)["input_ids"] if distinct else []
        unknown = [self.tokenizer.unk_token_id]
        pieces = {word: ids[:PIECES_A_WORD] or unknown for word, ids in zip(distinct, encoded, strict=True)}
        opening, *closing = self.tokenizer("")["input_ids"]
        windows = []
        for post, words in enumerate(posts):
            flat = [piece for word in words for piece in pieces[word]]
            starts = np.cumsum([0, *(len(pieces[word]) for word in words)])[:-1]
            first = 0
            while first < len(words):
                left = max(0, int(starts[first]) - MARGIN)
                right = left + WINDOW - 2
                until = len(words) if right >= len(flat) else int(np.searchsorted(starts, right - MARGIN))
                firsts = (starts[first:until] - left + 1).tolist()
                windows.append(Window(post, [opening, *flat[left:right], *closing], range(first, until), firsts))
                first = until
        return windows

    def _logits(self, batch: Sequence[Window]) -> torch.Tensor:
        """A row for each word that the windows answer for."""
        width, place = max(len(window.pieces) for window in batch), devices.device()
        padded = [window.pieces + [self.tokenizer.pad_token_id] * (width - len(window.pieces)) for window in batch]
        lengths = torch.tensor([len(window.pieces) for window in batch], device=place)
        mask = torch.arange(width, device=place) < lengths[:, None]
        logits = self.model(input_ids=torch.tensor(padded, device=place), attention_mask=mask).logits
        rows = [row * width + first for row, window in enumerate(batch) for first in window.firsts]
        return logits.flatten(0, 1)[rows].float()

    def _chances(self, examples: Sequence[Example], tokens: Sequence[Sequence[Token]]) -> list[np.ndarray]:
        """For each post, each word's chance of each label."""
        chances = [np.zeros((len(words), len(self.labels)), np.float32) for words in tokens]
        windows = sorted(self._windows(examples, tokens), key=lambda window: -len(window.pieces))

        def predict(batch: Sequence[Window]) -> np.ndarray:
            return self._logits(batch).softmax(1).cpu().numpy()

        at = 0
        while at < len(windows):
            batch = windows[at : at + PIECES_A_BATCH // len(windows[at].pieces)]
            for part, rows in devices.predict_in_parts(batch, predict):
                for window in part:
                    chances[window.post][window.words.start : window.words.stop] = rows[: len(window.words)]
                    rows = rows[len(window.words) :]
            at += len(batch)
        return chances
