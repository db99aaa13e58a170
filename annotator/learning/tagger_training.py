"""Training a language's taggers. A new version is used only if the whole tagger is no worse for it on dev posts."""

import contextlib
import math
import random
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.learning import registry, sources
from annotator.learning.data import Corpus
from annotator.learning.models import Version
from annotator.learning.taggers import ProjectTagger, Readings, base_names
from annotator.learning.triggers import forget_if_outdated
from annotator.posts.models import Post
from modelserver.evaluation.span_scores import summary
from modelserver.progress import Progress
from modelserver.tagging import crf
from modelserver.tagging.base_models import GPU_BASES, Base, NoWeights, find_base
from modelserver.tagging.ensemble import blend
from modelserver.tagging.tagger import choose

Kind = Version.Kind
# The parts of a quick learner's twin, which has not seen the held-out slice and so can be judged on it.
TWIN = "without-slice/"
FEWEST_TO_TUNE = 50
# One that learned from so many more posts is allowed for chance, or a lucky one would stay for good.
MUCH_MORE = 1.25
# A first transformer adds about this much F1 in English, which some hundreds of dev posts cannot tell from a loss.
FIRST_LEEWAY = 0.01


def teach_quick(corpus: Corpus, tagger: ProjectTagger) -> Version | None:
    posts, digest = corpus.pool, corpus.digest(corpus.pool)
    if not corpus.has_mentions(posts) or not registry.is_wanted(corpus.project, Kind.QUICK, corpus.lang, digest):
        return None
    new = twin = crf.CrfTagger(tagger.kinds)
    new.fit(corpus.examples(posts))
    parts = {**new.parts, sources.POSTS: _listed(posts)}
    if corpus.slice:
        twin = crf.CrfTagger(tagger.kinds)
        twin.fit(corpus.examples(corpus.without_slice))
        parts |= {TWIN + name: part for name, part in twin.parts.items()}
    tuned = bool(tagger.tuned)
    on_dev, on_control = (tagger.readings(some, corpus.examples(some)) for some in (corpus.judging, corpus.control))
    scores = {
        "dev": _scores(corpus, corpus.judging, twin, on_dev, tuned),
        # The first replaces nothing: it is blended with the gazetteer, and counts for little while labels are few.
        "dev_before": tagger.version and _scores(corpus, corpus.judging, _judged(corpus, tagger), on_dev, tuned),
        "control": _scores(corpus, corpus.control, new, on_control, tuned),
    }
    about = {"borders": crf.border_settings(len(posts)), "types": crf.TYPES}
    return _enter(corpus, Kind.QUICK, posts, about, scores, parts)


def can_tune(corpus: Corpus) -> bool:
    posts = corpus.without_slice
    return len(posts) >= min(FEWEST_TO_TUNE, settings.TUNE_AFTER) and corpus.has_mentions(posts)


def teach_transformer(corpus: Corpus, tagger: ProjectTagger, progress: Progress) -> Version | None:
    posts = corpus.without_slice
    if not registry.is_wanted(corpus.project, Kind.TRANSFORMER, corpus.lang, corpus.digest(posts)):
        return None
    from modelserver.tagging import (
        devices,
        transformer,  # which takes seconds
    )

    with _starting_point(tagger, devices.on_gpu()) as (base, folder):
        network = transformer.TransformerTagger(folder, [kind.code for kind in tagger.kinds])
    inherited = sources.inherited_posts(tagger.tuned)
    chosen = _within(posts, transformer.POSTS_A_RUN)
    network.fit(corpus.examples(chosen), progress=progress)

    # The quick learner has moved on in the meantime.
    now = ProjectTagger(corpus.project, corpus.lang, broken=tagger.broken)
    dev, control, quick = corpus.examples(corpus.judging), corpus.examples(corpus.control), _judged(corpus, now)
    scores = {
        "dev": _scores(corpus, corpus.judging, quick, list(network.guess(dev)), tuned=True),
        "dev_before": _scores(corpus, corpus.judging, quick, now.readings(corpus.judging, dev), bool(now.tuned)),
        "control": _scores(corpus, corpus.control, now.quick, list(network.guess(control)), tuned=True),
    }
    about = {
        "base": base,
        "continued_from": tagger.tuned and str(tagger.tuned),
        "device": devices.device().type,
        "precision": str(devices.fast_type()).removeprefix("torch."),
        **(network.followed._asdict() if network.followed else {}),
    }
    with tempfile.TemporaryDirectory() as saved:
        network.save(Path(saved))
        parts: dict[str, bytes | Path] = {path.name: path for path in Path(saved).iterdir()}
        parts[sources.POSTS] = _listed(chosen)
        if inherited is not None:
            parts[sources.EARLIER_POSTS] = registry.as_json(inherited)
        return _enter(corpus, Kind.TRANSFORMER, posts, about, scores, parts)


@contextlib.contextmanager
def _starting_point(tagger: ProjectTagger, on_gpu: bool) -> Iterator[Base]:
    """The transformer in use, or else the base model."""
    if tagger.tuned:
        with registry.unpacked(tagger.tuned.file) as folder:
            yield Base(tagger.tuned.settings["base"], folder)
        return
    base = find_base(base_names(tagger.lang))
    if on_gpu and not settings.BASE_MODELS[tagger.lang]:
        with contextlib.suppress(NoWeights):
            base = find_base(GPU_BASES[tagger.lang])
    yield base


def _within(latest_first: list[Post], most: int) -> list[Post]:
    """Of too many posts for one run: the latest, and as many of the others lest it forget them."""
    new, old = latest_first[: most // 2], latest_first[most // 2 :]
    return new + random.Random(len(latest_first)).sample(old, min(len(old), most // 2))


def _judged(corpus: Corpus, tagger: ProjectTagger) -> crf.CrfTagger:
    twin = {name.removeprefix(TWIN): part for name, part in tagger.quick.parts.items() if name.startswith(TWIN)}
    return crf.CrfTagger(tagger.kinds, twin) if twin and corpus.slice else tagger.quick


def _scores(
    corpus: Corpus, posts: list[Post], quick: crf.CrfTagger, readings: Readings, tuned: bool
) -> dict[str, float]:
    examples = corpus.examples(posts)
    found = [choose(guesses) for guesses in blend(quick, examples, readings, tuned)]
    return summary([example.text for example in examples], [example.spans for example in examples], found)


def _listed(posts: list[Post]) -> bytes:
    return registry.as_json([post.external_id for post in posts])


def _enter(
    corpus: Corpus,
    kind: str,
    posts: list[Post],
    about: dict[str, Any],
    scores: dict[str, Any],
    parts: Mapping[str, bytes | Path],
) -> Version:
    version = Version(project=corpus.project, kind=kind, lang=corpus.lang, settings=about, scores=scores)
    version.examples, version.digest = len(posts), corpus.digest(posts)
    old = registry.current(corpus.project, kind, corpus.lang)
    leeway = FIRST_LEEWAY if old is None else math.inf if len(posts) >= MUCH_MORE * old.examples else 0.0
    registry.add(version, parts, better=is_no_worse(scores["dev"], scores["dev_before"], leeway))
    forget_if_outdated(version, [post.pk for post in posts])
    return version


def is_no_worse(new: Mapping[str, float], old: Mapping[str, float] | None, leeway: float) -> bool:
    """It may fall short by the leeway, and never by more than a standard error."""
    if old is None:
        return True
    noise = (old["f1"] * (1 - old["f1"]) / max(1, old["mentions"])) ** 0.5
    return new["f1"] >= old["f1"] - min(noise, leeway)
