"""A vector for each word, for a BiLSTM to read. An embedder gives two: the second feeds the untyped head of MTL."""

import math
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import torch
from torch import nn
from transformers import AutoModel

from modelserver.experiments.encoders import Splitter, load, padded, tune_top
from modelserver.experiments.systems import ExperimentError, Settings

Vectors = tuple[torch.Tensor, torch.Tensor]
LETTERS = 2048  # code points are hashed into this many
LETTERS_A_WORD = 20
LETTER_SIZE = 30
FILTERS = 50
WORD_SIZE = 100
WORD_DROPOUT = 0.1


class WordsAndLetters(nn.Module):
    """Word vectors beside a CNN over the word's letters (Ma and Hovy 2016).

    `words` are all that it may meet, so that one which only the test split has still gets its GloVe vector.
    Without one a word starts at zero, as an unknown word stays: the model learns nothing from its being listed.
    """

    def __init__(self, settings: Settings, words: Iterable[str]) -> None:
        super().__init__()
        self.rows = {word: row for row, word in enumerate(sorted({word.lower() for word in words}), 1)}
        glove = read_glove(Path(settings.glove), self.rows) if settings.glove else {}
        table = torch.zeros(1 + len(self.rows), max(map(len, glove.values()), default=WORD_SIZE))
        for word, vector in glove.items():
            table[self.rows[word]] = torch.tensor(vector)
        self.words = nn.Embedding.from_pretrained(table, freeze=False, padding_idx=0)
        self.letters = nn.Embedding(LETTERS, LETTER_SIZE, padding_idx=0)
        self.filters = nn.Conv1d(LETTER_SIZE, FILTERS, 3, padding=1)
        self.size = table.shape[1] + FILTERS

    def forward(self, batch: Sequence[Sequence[str]]) -> Vectors:
        rows = padded([[self.rows.get(word.lower(), 0) for word in words] for words in batch])
        if self.training:
            # Hiding some words makes it learn from the letters and the context too.
            rows = rows * (torch.rand(rows.shape, device=rows.device) > WORD_DROPOUT)
        letters = padded([[_letters(word) for word in words] for words in batch]).flatten(0, 1)
        letter_vectors = self.letters(letters).transpose(1, 2)
        spelling = self.filters(letter_vectors).amax(2).unflatten(0, rows.shape)
        vectors = torch.cat([self.words(rows), spelling], 2)
        return vectors, vectors


def _letters(word: str) -> list[int]:
    return [ord(letter) % LETTERS for letter in word[:LETTERS_A_WORD].ljust(LETTERS_A_WORD, "\0")]


def read_glove(file: Path, wanted: Collection[str]) -> dict[str, list[float]]:
    """A word and its numbers on each line. Some of Stanford's own files have words with spaces in them."""
    vectors = {}
    size = 0
    with file.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            size = size or line.rstrip().count(" ")
            if line.partition(" ")[0] in wanted:
                word, *values = line.rstrip().rsplit(" ", size)
                try:
                    vector = [float(value) for value in values]
                except ValueError:
                    vector = []
                if len(vector) != size or size < 2 or not math.isfinite(sum(vector)):
                    raise ExperimentError(
                        f"{file}, line {number}: each line needs a word and as many numbers as the first."
                    )
                if word in wanted:
                    vectors[word] = vector
    if not vectors:
        raise ExperimentError(f"{file} has a vector for none of the release's words. Give a GloVe file in text form.")
    return vectors


class Encoder(nn.Module):
    """A word's vector is that of its first piece."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.model, tokenizer = load(settings.base, AutoModel)
        self.split = Splitter(tokenizer)
        self.size = self.model.config.hidden_size
        layers = tune_top(self.model, settings.tuned_layers)
        # On a frozen layer, the untyped head's loss could not improve what the typed head reads.
        lowest_tuned = max(0, layers - max(1, settings.tuned_layers))
        self.mtl_layer = lowest_tuned if settings.mtl_layer is None else settings.mtl_layer
        if self.mtl_layer >= layers:
            raise ExperimentError(f"The MTL layer must be from 0 to {layers - 1} for {settings.base}.")

    def forward(self, batch: Sequence[Sequence[str]]) -> Vectors:
        pieces = [self.split(words) for words in batch]
        inputs = self.split.inputs([passage.ids for passage in pieces])
        states = self.model(**inputs, output_hidden_states=True).hidden_states
        firsts = padded([passage.borders[:-1] for passage in pieces])[:, :, None]
        return states[-1].take_along_dim(firsts, 1), states[1 + self.mtl_layer].take_along_dim(firsts, 1)
