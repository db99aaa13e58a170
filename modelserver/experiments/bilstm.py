"""BiLSTM-CRF taggers, and their multi-task form, which also learns untyped B, I and O (Khanal et al.)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torchcrf import CRF

from modelserver.experiments.embedders import Encoder, WordsAndLetters
from modelserver.experiments.encoders import padded, padding_mask
from modelserver.experiments.neural import NeuralTagger
from modelserver.experiments.passages import Passage, bio_tags, tagged
from modelserver.experiments.systems import Settings
from modelserver.tagging.tagger import Prediction


class Head(nn.Module):
    def __init__(self, size: int, tags: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self.tags = list(tags)
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(size, settings.hidden, batch_first=True, bidirectional=True)
        self.out = nn.Linear(2 * settings.hidden, len(tags))
        self.crf = CRF(len(tags), batch_first=True)
        for weight in (*self.lstm.parameters(), *self.out.parameters()):
            if weight.dim() > 1:
                nn.init.xavier_uniform_(weight)
            else:
                nn.init.zeros_(weight)

    def loss(self, vectors: torch.Tensor, tags: Sequence[Sequence[str]]) -> torch.Tensor:
        targets = padded([list(map(self.tags.index, passage_tags)) for passage_tags in tags])
        mask = padding_mask(tags)
        return -self.crf(self._emissions(vectors, mask), targets, mask, reduction="mean")

    def decode(self, vectors: torch.Tensor, mask: torch.Tensor) -> list[list[str]]:
        paths = self.crf.decode(self._emissions(vectors, mask), mask)
        return [[self.tags[index] for index in path] for path in paths]

    def _emissions(self, vectors: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # A recurrence, and the CRF's long sums, need more digits than half precision has.
        with torch.autocast(vectors.device.type, enabled=False):
            inputs = self.dropout(vectors.float())
            lengths = mask.sum(1).cpu()
            packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
            packed_states, _ = self.lstm(packed)
            states, _ = pad_packed_sequence(packed_states, batch_first=True)
            return self.out(self.dropout(states))


class BilstmTagger(NeuralTagger):
    def __init__(
        self, settings: Settings, types: Sequence[str], embedder: WordsAndLetters | Encoder, mtl: bool
    ) -> None:
        super().__init__(settings)
        self.embedder = embedder
        self.mtl = mtl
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
        vectors, _ = self.embedder(words)
        tags = self.heads[0].decode(vectors, padding_mask(words))
        return list(map(tagged, batch, tags))
