"""BiLSTM-CRF taggers, and their multi-task form, which also learns untyped B, I and O (Khanal et al.)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torchcrf import CRF

from modelserver.experiments.embedders import Encoder, WordsAndLetters
from modelserver.experiments.encoders import filled, padded
from modelserver.experiments.neural import NeuralTagger
from modelserver.experiments.passages import Passage, bio_tags, tagged
from modelserver.experiments.systems import Settings
from modelserver.tagging.tagger import Prediction


class Head(nn.Module):
    def __init__(self, size: int, tags: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self.tags, self.dropout = list(tags), nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(size, settings.hidden, batch_first=True, bidirectional=True)
        self.out, self.crf = nn.Linear(2 * settings.hidden, len(tags)), CRF(len(tags), batch_first=True)
        for weight in (*self.lstm.parameters(), *self.out.parameters()):
            (nn.init.xavier_uniform_ if weight.dim() > 1 else nn.init.zeros_)(weight)

    def loss(self, vectors: torch.Tensor, tags: Sequence[Sequence[str]]) -> torch.Tensor:
        wanted, mask = padded([[self.tags.index(tag) for tag in own] for own in tags]), filled(tags)
        return -self.crf(self._emissions(vectors, mask), wanted, mask, reduction="mean")

    def decode(self, vectors: torch.Tensor, mask: torch.Tensor) -> list[list[str]]:
        return [[self.tags[index] for index in path] for path in self.crf.decode(self._emissions(vectors, mask), mask)]

    def _emissions(self, vectors: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # A recurrence, and the CRF's long sums, need more digits than half precision has.
        with torch.autocast(vectors.device.type, enabled=False):
            packed = pack_padded_sequence(self.dropout(vectors.float()), mask.sum(1).cpu(), True, enforce_sorted=False)
            return self.out(self.dropout(pad_packed_sequence(self.lstm(packed)[0], True)[0]))


class BilstmTagger(NeuralTagger):
    def __init__(
        self, settings: Settings, types: Sequence[str], embedder: WordsAndLetters | Encoder, mtl: bool
    ) -> None:
        super().__init__(settings)
        self.embedder, self.mtl = embedder, mtl
        self.new_head(types)

    def new_head(self, types: Sequence[str]) -> None:
        tag_sets = [bio_tags(types), "OBI"] if self.mtl else [bio_tags(types)]
        self.heads = nn.ModuleList(Head(self.embedder.size, tags, self.settings) for tags in tag_sets)
        self.network = nn.ModuleList([self.embedder, self.heads])

    def _groups(self) -> list[dict[str, Any]]:
        below = [weight for weight in self.embedder.parameters() if weight.requires_grad]
        rate = self.settings.encoder_rate or self.settings.rate
        return [{"params": below, "lr": rate}, {"params": list(self.heads.parameters())}]

    def _loss(self, batch: Sequence[Passage]) -> torch.Tensor:
        top, lower = self.embedder([passage.words for passage in batch])
        loss = self.heads[0].loss(top, [passage.tags for passage in batch])
        if self.mtl:
            untyped = [[tag[0] for tag in passage.tags] for passage in batch]
            loss = loss + self.settings.mtl_factor * self.heads[1].loss(lower, untyped)
        return loss

    def _read(self, batch: Sequence[Passage]) -> list[list[Prediction]]:
        words = [passage.words for passage in batch]
        return list(map(tagged, batch, self.heads[0].decode(self.embedder(words)[0], filled(words))))
