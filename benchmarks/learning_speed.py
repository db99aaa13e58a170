"""Prediction beside transformers' pipeline, and fine-tuning beside its Trainer, on the GPU if there is one.

It needs no Django: torch, transformers, accelerate, numpy and regex will do.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import torch
import transformers

from benchmarks import idrisi
from modelserver.evaluation.span_scores import span_score
from modelserver.tagging.base_models import DEFAULT_BASES, find_base
from modelserver.tagging.devices import device, fast_type
from modelserver.tagging.tagger import Example
from modelserver.tagging.transformer import TransformerTagger
from modelserver.text.bio import from_tags, to_bio
from modelserver.text.masking import mask
from modelserver.text.spans import Span
from modelserver.text.tokens import tokenize

ON_GPU = device().type == "cuda"
LABELS = ["O", *(f"{prefix}-{code}" for code in idrisi.CODES.values() for prefix in "BI")]
Point = tuple[float, float]  # seconds of training, and the F1 on dev after them


def clock() -> float:
    """CPU time, which other programs disturb less; but for a GPU, the time on the wall."""
    if ON_GPU:
        torch.cuda.synchronize()
    return time.perf_counter() if ON_GPU else time.process_time()


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = clock()
    return work(), clock() - began


def f1(posts: Sequence[Example], found: Sequence[Sequence[Span]]) -> float:
    return span_score([post.spans for post in posts], found).f1


def piped(pipeline: Any, posts: Sequence[Example], batch_size: int) -> list[list[Span]]:
    """A word takes the tag of its first piece."""
    found = []
    for post, pieces in zip(posts, pipeline([post.text for post in posts], batch_size=batch_size), strict=True):
        tokens, tags = tokenize(post.text), {piece["start"]: piece["entity"] for piece in pieces}
        found.append(from_tags(tokens, [tags.get(start, "O") for start, _ in tokens]))
    return found


def prediction(folder: Path, posts: Sequence[Example]) -> None:
    pipeline, sample = transformers.pipeline("ner", str(folder), device=device()), posts[: 2048 if ON_GPU else 64]
    piped(pipeline, sample[:8], 8)
    sizes = (8, 32, 128, 512) if ON_GPU else (1, 4, 16, 32)
    best = min(sizes, key=lambda size: timed(lambda: piped(pipeline, sample, size))[1])
    tagger = TransformerTagger.load_tuned(folder)
    tagger.tag(sample)
    for name, tag in (
        (f"pipeline, batches of {best}", lambda: piped(pipeline, posts, best)),
        ("Toponymist", lambda: tagger.tag(posts)),
    ):
        found, seconds = timed(tag)
        print(f"prediction, {name}: {len(posts) / seconds:.1f} posts a second, F1 {f1(posts, found):.3f}", flush=True)


def with_ours(base: Path, posts: Sequence[Example], dev: Sequence[Example], folder: Path) -> Iterator[Point]:
    """A run of its own for each number of epochs up to the usual one, which is left in the folder."""
    for epochs in count(1):
        tagger = TransformerTagger(base, list(idrisi.CODES.values()))
        usual = tagger.default_schedule(len(posts))
        tagger.schedule = usual._replace(epochs=epochs)
        yield timed(partial(tagger.fit, posts))[1], f1(dev, tagger.tag(dev))
        if epochs == usual.epochs:
            tagger.save(folder)
            return


def with_trainer(base: Path, posts: Sequence[Example], dev: Sequence[Example], folder: Path) -> list[Point]:
    """As in transformers' guide to token classification, with every default. The clock stops while it is scored."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        base,
        id2label=dict(enumerate(LABELS)),
        label2id={label: n for n, label in enumerate(LABELS)},
        ignore_mismatched_sizes=True,
    )

    def encoded(post: Example) -> dict[str, Any]:
        tokens = tokenize(post.text)
        pieces = tokenizer([post.text[start:end] for start, end in tokens], is_split_into_words=True, truncation=True)
        tags, words = to_bio(tokens, post.spans), pieces.word_ids()
        firsts = (None if word == before else word for before, word in zip([None, *words], words, strict=False))
        return {**pieces, "labels": [-100 if word is None else LABELS.index(tags[word]) for word in firsts]}

    class Scorer(transformers.TrainerCallback):
        def on_epoch_begin(self, *args: Any, **kwargs: Any) -> None:
            self.began = clock()

        def on_epoch_end(self, *args: Any, **kwargs: Any) -> None:
            seconds = clock() - self.began + (points[-1][0] if points else 0)
            trainer.save_model()
            with torch.random.fork_rng():
                points.append((seconds, f1(dev, TransformerTagger.load_tuned(folder).tag(dev))))

    points: list[Point] = []
    trainer = transformers.Trainer(
        model,
        transformers.TrainingArguments(str(folder), save_strategy="no", report_to="none", disable_tqdm=True),
        data_collator=transformers.DataCollatorForTokenClassification(tokenizer),
        train_dataset=[encoded(post) for post in posts],
        processing_class=tokenizer,
        callbacks=[Scorer()],
    )
    trainer.train()
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of github.com/rsuwaileh/IDRISI")
    parser.add_argument("--events", nargs="+", help="default: all the English ones on a GPU, and two on a CPU")
    parser.add_argument("--posts", type=int, help="train on only so many of each event")
    parser.add_argument("--base", help="a hub name or folder")
    parser.add_argument("--tuned", type=Path, help="time only prediction, with a folder from `export_model`")
    args = parser.parse_args()
    events = args.events or (
        idrisi.events(args.clone, "en") if ON_GPU else ["hurricane_matthew_2016", "greece_wildfires_2018"]
    )
    train, dev = (
        [Example(mask(it.text), it.spans) for event in events for it in idrisi.read(args.clone, event, split)[:most]]
        for split, most in (("train", args.posts), ("dev", None))
    )
    if args.tuned:
        prediction(args.tuned, dev)
        return
    base = find_base([args.base] if args.base else DEFAULT_BASES[idrisi.language(args.clone, events[0])])
    print(f"{base.name} on {device()} in {fast_type()}, {torch.get_num_threads()} threads")
    print(f"{len(train)} train and {len(dev)} dev posts")
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        runs = {"Toponymist": list(with_ours(base.folder, train, dev, Path(ours)))}
        prediction(Path(ours), dev)
        runs["Trainer"] = with_trainer(base.folder, train, dev, Path(theirs))
    goal = min(max(score for _, score in run) for run in runs.values())
    for name, run in runs.items():
        print(f"training, {name}, by epochs:", *(f"{seconds:.0f} s, F1 {score:.3f};" for seconds, score in run))
        print(f"  F1 {goal:.3f}, the best that both reach: {next(took for took, score in run if score >= goal):.0f} s")


if __name__ == "__main__":
    main()
