"""LUKE (Yamada et al. 2020): each candidate span is an entity that attends to the words, and is then classified."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel, LukeConfig, LukeForEntitySpanClassification

from modelserver.experiments.encoders import Splitter, load, padded, padding_mask, tune_top
from modelserver.experiments.neural import NeuralTagger
from modelserver.experiments.passages import Passage, as_predictions
from modelserver.experiments.systems import ExperimentError, Settings
from modelserver.progress import Progress, no_progress
from modelserver.tagging.tagger import Example, Prediction
from modelserver.text.bio import from_tags
from modelserver.text.spans import Span
from modelserver.text.tokens import tokenize
from modelserver.text.words import plain

LUKE_LIKE = ("luke", "roberta", "xlm-roberta", "bert")
MASK = 1  # The only entity that span classification uses, after padding.
PIECES_PER_SPAN = 30
IGNORED = -100  # cross_entropy skips this target
HEAD_RATE = 10  # times the encoder's
_SHAPE = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "hidden_act",
    "type_vocab_size",
    "layer_norm_eps",
    "pad_token_id",
)


class LukeTagger(NeuralTagger):
    warmup = 0.06

    def __init__(self, settings: Settings, types: Sequence[str]) -> None:
        super().__init__(settings)
        source, tokenizer = load(settings.base, AutoModel)
        if source.config.model_type not in LUKE_LIKE:
            raise ExperimentError(
                f"LUKE starts from a LUKE, RoBERTa or BERT checkpoint, and {settings.base} is none of them."
            )
        self.network: Any = span_classifier(source, tokenizer)
        self.split = Splitter(tokenizer)
        self.longest = 1  # span, in words
        tune_top(self.network.luke, settings.tuned_layers)
        # Learning these would cost a backward pass through every frozen layer.
        self.network.luke.entity_embeddings.requires_grad_(settings.tuned_layers >= source.config.num_hidden_layers)
        self.new_head(types)

    def new_head(self, types: Sequence[str]) -> None:
        self.types = list(types)
        self.network.classifier = head = torch.nn.Linear(self.network.classifier.in_features, 1 + len(types))
        # Few spans are mentions, and it need not spend its first steps on finding that out.
        with torch.no_grad():
            head.weight.zero_()
            head.bias.fill_(-5.0)
            head.bias[0] = 0.0

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        # Its time grows with the longest span, and the usual 16 words are several times what a place's name has.
        names = [example.text[start:end] for example in examples for start, end, _ in example.spans]
        lengths = sorted(len(tokenize(name)) for name in names)
        self.longest = self.settings.longest_span or max(self.longest, lengths[len(lengths) * 99 // 100])
        super().fit(examples, dev, progress)

    def _groups(self) -> list[dict[str, Any]]:
        body = [weight for weight in self.network.luke.parameters() if weight.requires_grad]
        head = list(self.network.classifier.parameters())
        return [{"params": body}, {"params": head, "lr": HEAD_RATE * self.settings.rate}]

    def _loss(self, batch: Sequence[Passage]) -> torch.Tensor:
        spans, logits = self._logits(batch)
        targets = []
        for passage, own_spans in zip(batch, spans, strict=True):
            # Class 0 is "no mention".
            gold = {span[:2]: 1 + self.types.index(span.type) for span in from_tags(passage.tokens, passage.tags)}
            targets.append([gold.get(_offsets(passage, first, last), 0) for first, last in own_spans])
        flat_targets = padded(targets, IGNORED).flatten()
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), flat_targets, reduction="sum") / len(batch)

    def _read(self, batch: Sequence[Passage]) -> list[list[Prediction]]:
        """Of overlapping spans that are given a type, the likeliest stays."""
        spans, logits = self._logits(batch)
        best = logits.softmax(2).max(2)
        probabilities = best.values.tolist()
        classes = best.indices.tolist()
        predictions = []
        for row, passage in enumerate(batch):
            # The tensors are padded, so they may be longer than the passage's spans.
            scored = zip(probabilities[row], classes[row], spans[row], strict=False)
            kept: list[Span] = []
            for _, class_index, (first, last) in sorted(scored, reverse=True):
                if class_index == 0:
                    continue
                span = Span(*_offsets(passage, first, last), self.types[class_index - 1])
                if not any(map(span.overlaps, kept)):
                    kept.append(span)
            predictions.append(as_predictions(kept))
        return predictions

    def _logits(self, batch: Sequence[Passage]) -> tuple[list[list[tuple[int, int]]], torch.Tensor]:
        pieces = [self.split(passage.words) for passage in batch]
        spans = [candidates(passage.words, self.longest) for passage in batch]
        piece_ranges = []
        for (_, borders), own_spans in zip(pieces, spans, strict=True):
            piece_ranges.append([(borders[first], borders[last + 1]) for first, last in own_spans])
        starts, ends = padded(piece_ranges, 1).unbind(2)
        width = min(PIECES_PER_SPAN, int((ends - starts).max()))
        positions = starts[:, :, None] + torch.arange(width, device=starts.device)
        present = padding_mask(spans).long()
        output = self.network(
            **self.split.inputs([ids for ids, _ in pieces]),
            entity_ids=MASK * present,
            entity_attention_mask=present,
            entity_position_ids=positions.where(positions < ends[:, :, None], -1),
            entity_start_positions=starts,
            entity_end_positions=ends - 1,
        )
        return spans, output.logits.float()


def _offsets(passage: Passage, first: int, last: int) -> tuple[int, int]:
    return passage.tokens[first][0], passage.tokens[last][1]


def candidates(words: Sequence[str], longest: int) -> list[tuple[int, int]]:
    """First and last words. Each costs as much as a word does, so those that no name could be are left out."""
    found = []
    for first, word in enumerate(words):
        if not word[0].isalnum() and word != "#":
            continue
        for last in range(first, min(first + longest, len(words))):
            if plain(words[last]) != words[last]:
                break
            # The last full stop of U.S. is a part of it.
            if words[last][0].isalnum() or (words[last] == "." and len(words[last - 1]) == 1):
                found.append((first, last))
    return found or [(0, 0)]


def span_classifier(source: Any, tokenizer: Any) -> Any:
    """From a LUKE, its weights less the half million entities that are never used here.

    From RoBERTa or BERT, as LUKE's own pretraining began: the three extra queries of entity-aware attention are
    copies of the words' query. The mask entity starts as the mask word, at the positions of its span's words.
    """
    weights = source.state_dict()
    source_config = source.config
    config = {name: getattr(source_config, name) for name in _SHAPE} | {"entity_vocab_size": 2, "bos_token_id": None}
    positions = weights["embeddings.position_embeddings.weight"]
    if source_config.model_type == "luke":
        config |= {name: getattr(source_config, name) for name in ("entity_emb_size", "use_entity_aware_attention")}
        mask = weights["entity_embeddings.entity_embeddings.weight"][tokenizer.entity_mask_token_id]
    else:
        config["entity_emb_size"] = source_config.hidden_size
        mask = weights["embeddings.word_embeddings.weight"][tokenizer.mask_token_id]
        # Words count their positions from after the padding id, except in BERT; entities count from 0.
        skipped = source_config.pad_token_id + 1
        if source_config.model_type == "bert":
            positions = torch.cat([positions[:skipped], positions])
        for name, weight in list(weights.items()):
            weights[re.sub("^embeddings", "entity_embeddings", name)] = weight
            weights |= {name.replace(".query.", f".{way}_query."): weight for way in ("w2e", "e2w", "e2e")}
        weights["embeddings.position_embeddings.weight"] = positions
        weights["entity_embeddings.position_embeddings.weight"] = positions.roll(-skipped, 0)
    weights["entity_embeddings.entity_embeddings.weight"] = torch.stack([torch.zeros_like(mask), mask])
    model = LukeForEntitySpanClassification(LukeConfig(**config, max_position_embeddings=len(positions)))
    model.luke.pooler = None
    model.luke.load_state_dict({name: weights[name] for name in model.luke.state_dict()})
    return model
