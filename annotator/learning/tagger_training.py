"""Training a language's taggers. A new version is used only if the whole tagger is no worse for it on dev posts."""

import contextlib
import math
import random
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.learning import provenance, registry
from annotator.learning.geoparsing import TaggerModels
from annotator.learning.models import ModelKind, Version
from annotator.learning.project_transformer import ProjectTransformer, base_names
from annotator.learning.training_data import Corpus
from annotator.learning.triggers import forget_if_outdated
from annotator.posts.models import Post
from modelserver.evaluation.span_scores import summary
from modelserver.progress import Progress
from modelserver.tagging import crf
from modelserver.tagging.base_models import GPU_BASES, Base, WeightsUnavailable, find_base
from modelserver.tagging.ensemble import Ensemble, TransformerOutput

# A quick learner trains on all pool posts. While some of those stand in for dev posts, a second one is trained
# without them, to be scored in its place. Its files are in this folder of the zip.
HELD_OUT_FOLDER = "without-slice/"
MIN_POSTS_TO_TUNE = 50
# Dev scores are noisy. Accept a slightly lower one from a model with 25% more data, or one lucky score would block
# every later model.
MUCH_MORE_DATA = 1.25
# A first transformer adds about this much F1 in English, which some hundreds of dev posts cannot tell from a loss.
FIRST_LEEWAY = 0.01


def train_quick(corpus: Corpus, models: TaggerModels) -> Version | None:
    posts = corpus.pool
    if not corpus.has_mentions(posts):
        return None
    if not registry.needs_training(corpus.project, ModelKind.QUICK, corpus.lang, corpus.digest(posts)):
        return None

    quick = crf.CrfTagger(models.place_types)
    quick.fit(corpus.examples(posts))
    files = {**quick.files, provenance.POSTS: _post_list(posts)}
    quick_for_dev = quick
    if corpus.held_out:
        quick_for_dev = crf.CrfTagger(models.place_types)
        quick_for_dev.fit(corpus.examples(corpus.without_held_out))
        files |= {HELD_OUT_FOLDER + name: content for name, content in quick_for_dev.files.items()}

    tuned = models.ensemble.tuned
    on_dev = models.transformer.predict_with_cache(corpus.dev, corpus.examples(corpus.dev))
    on_control = models.transformer.predict_with_cache(corpus.control, corpus.examples(corpus.control))
    # The first quick learner has nothing to beat. It is averaged with the gazetteer tagger, and counts for little.
    dev_before = None
    if models.quick_version:
        dev_before = _score(corpus, corpus.dev, Ensemble(_quick_for_dev(corpus, models), tuned=tuned), on_dev)
    scores = {
        "dev": _score(corpus, corpus.dev, Ensemble(quick_for_dev, tuned=tuned), on_dev),
        "dev_before": dev_before,
        "control": _score(corpus, corpus.control, Ensemble(quick, tuned=tuned), on_control),
    }
    used_settings = {"borders": crf.border_settings(len(posts)), "types": crf.TYPE_SETTINGS}
    return _add_version(corpus, ModelKind.QUICK, posts, used_settings, scores, files)


def can_tune(corpus: Corpus) -> bool:
    posts = corpus.without_held_out
    return len(posts) >= min(MIN_POSTS_TO_TUNE, settings.TUNE_AFTER) and corpus.has_mentions(posts)


def train_transformer(corpus: Corpus, models: TaggerModels, progress: Progress) -> Version | None:
    posts = corpus.without_held_out
    if not registry.needs_training(corpus.project, ModelKind.TRANSFORMER, corpus.lang, corpus.digest(posts)):
        return None
    # Imported here, as torch takes seconds to import.
    from modelserver.tagging import devices
    from modelserver.tagging.transformer import POSTS_PER_RUN, TransformerTagger

    predecessor = models.transformer.version
    with _starting_point(models.transformer, devices.on_gpu()) as base:
        transformer = TransformerTagger(base.folder, [place_type.code for place_type in models.place_types])
    inherited = provenance.inherited_posts(predecessor)
    trained_on = _sample_for_run(posts, POSTS_PER_RUN)
    transformer.fit(corpus.examples(trained_on), progress=progress)

    # The quick learner may have been replaced while the transformer trained.
    now = TaggerModels(corpus.project, corpus.lang, broken=models.transformer.broken)
    quick_for_dev = _quick_for_dev(corpus, now)
    old_on_dev = now.transformer.predict_with_cache(corpus.dev, corpus.examples(corpus.dev))
    scores = {
        "dev": _score(corpus, corpus.dev, Ensemble(quick_for_dev, transformer, tuned=True)),
        "dev_before": _score(corpus, corpus.dev, Ensemble(quick_for_dev, tuned=now.ensemble.tuned), old_on_dev),
        "control": _score(corpus, corpus.control, Ensemble(now.ensemble.quick, transformer, tuned=True)),
    }
    used_settings = {
        "base": base.name,
        "continued_from": str(predecessor) if predecessor else None,
        "device": devices.device().type,
        "precision": str(devices.fast_type()).removeprefix("torch."),
    }
    if transformer.last_schedule:
        used_settings |= transformer.last_schedule._asdict()
    with tempfile.TemporaryDirectory() as folder:
        transformer.save(Path(folder))
        files: dict[str, bytes | Path] = {path.name: path for path in Path(folder).iterdir()}
        files[provenance.POSTS] = _post_list(trained_on)
        if inherited is not None:
            files[provenance.EARLIER_POSTS] = registry.as_json(inherited)
        return _add_version(corpus, ModelKind.TRANSFORMER, posts, used_settings, scores, files)


def is_no_worse(new: Mapping[str, float], old: Mapping[str, float] | None, leeway: float) -> bool:
    """The new F1 may fall short by the leeway, and never by more than a standard error."""
    if old is None:
        return True
    standard_error = (old["f1"] * (1 - old["f1"]) / max(1, old["mentions"])) ** 0.5
    return new["f1"] >= old["f1"] - min(standard_error, leeway)


@contextlib.contextmanager
def _starting_point(current: ProjectTransformer, on_gpu: bool) -> Iterator[Base]:
    """The fine-tuned transformer in use, or else the base model."""
    if current.version:
        with registry.unpacked(current.version.file) as folder:
            yield Base(current.version.settings["base"], folder)
        return
    base = find_base(base_names(current.lang))
    if on_gpu and not settings.BASE_MODELS[current.lang]:
        with contextlib.suppress(WeightsUnavailable):
            base = find_base(GPU_BASES[current.lang])
    yield base


def _sample_for_run(latest_first: list[Post], limit: int) -> list[Post]:
    """Half of a run is the latest posts. The other half is drawn from the older ones, so they are not forgotten."""
    half = limit // 2
    older = latest_first[half:]
    rng = random.Random(len(latest_first))
    return latest_first[:half] + rng.sample(older, min(len(older), half))


def _quick_for_dev(corpus: Corpus, models: TaggerModels) -> crf.CrfTagger:
    """The current quick learner, or its counterpart that has not seen the held-out posts."""
    files = {}
    for name, content in models.ensemble.quick.files.items():
        if name.startswith(HELD_OUT_FOLDER):
            files[name.removeprefix(HELD_OUT_FOLDER)] = content
    if files and corpus.held_out:
        return crf.CrfTagger(models.place_types, files)
    return models.ensemble.quick


def _score(
    corpus: Corpus, posts: list[Post], tagger: Ensemble, from_transformer: TransformerOutput | None = None
) -> dict[str, float]:
    examples = corpus.examples(posts)
    texts = [example.text for example in examples]
    gold = [example.spans for example in examples]
    return summary(texts, gold, tagger.tag(examples, from_transformer))


def _post_list(posts: list[Post]) -> bytes:
    return registry.as_json([post.external_id for post in posts])


def _add_version(
    corpus: Corpus,
    kind: str,
    posts: list[Post],
    used_settings: dict[str, Any],
    scores: dict[str, Any],
    files: Mapping[str, bytes | Path],
) -> Version:
    version = Version(
        project=corpus.project,
        kind=kind,
        lang=corpus.lang,
        examples=len(posts),
        digest=corpus.digest(posts),
        settings=used_settings,
        scores=scores,
    )
    old = registry.current(corpus.project, kind, corpus.lang)
    if old is None:
        leeway = FIRST_LEEWAY
    elif len(posts) >= MUCH_MORE_DATA * old.examples:
        leeway = math.inf
    else:
        leeway = 0.0
    registry.add(version, files, accepted=is_no_worse(scores["dev"], scores["dev_before"], leeway))
    forget_if_outdated(version, [post.pk for post in posts])
    return version
