"""Made-up posts about made-up villages, and a transformer small enough to train in a test."""

import random
import string
import zlib

from annotator.jobs.queueing import start
from modelserver.tagging.tagger import Example
from modelserver.text.spans import Span
from tests.team import run_jobs, span

VILLAGES = ["Zorvath", "Quillby", "Brenmoor", "Taxlin", "Ovrecht", "Dunmarra", "Velkov", "Iskerby"]
_SENTENCES = ["water is rising in {}", "boats have reached {} at last", "{} needs blankets", "no power near {} tonight"]
_FILLERS = [
    "please", "share", "urgent", "update", "friends", "today", "again", "still", "now", "here", "thanks", "all",
    "volunteers", "news", "help",
]  # fmt: skip


def sentences(count, seed=0, villages=VILLAGES):
    """Each with its village."""
    chance = random.Random(seed)
    for number in range(count):
        village, more = villages[number % len(villages)], " ".join(chance.sample(_FILLERS, 6))
        yield f"{chance.choice(_SENTENCES).format(village)} , {more}", village


def examples(count, seed=0, code="ctc"):
    return [Example(text, [Span(**span(text, village, code))]) for text, village in sentences(count, seed)]


def decide(team, count, code="ctc", seed=0, villages=VILLAGES, sample="pool"):
    """The same posts fall in the held-out slice in every run, whatever tests came before."""
    return [
        team.post(text, span(text, village, code), sample=sample, copy_key=zlib.crc32(f"{sample}{text}".encode()))
        for text, village in sentences(count, seed, villages)
    ]


def work(team):
    start("suggest", team.project)
    run_jobs()


def suggested(post):
    post.refresh_from_db()
    return [(post.text[it["start"] : it["end"]], it["type"]) for it in post.suggestion.spans]


def tiny_transformer(folder, labels=None):
    """Randomly initialised. With `labels`, it passes for an NER model that calls every word the last of them."""
    import torch
    from transformers import BertConfig, BertForTokenClassification, BertModel, BertTokenizer

    words = {word for text in (*_SENTENCES, *_FILLERS, *VILLAGES) for word in text.lower().split()}
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase + ","]
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*words, *letters})]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(vocab)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = BertConfig(vocab_size=len(vocab), max_position_embeddings=128, **sizes)
    if labels:
        config.id2label = dict(enumerate(labels))
    model = BertForTokenClassification(config) if labels else BertModel(config)
    if labels:
        model.classifier.bias.data[-1] = 10
    model.save_pretrained(folder)
    return folder
