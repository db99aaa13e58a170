"""The figures on the models page, each from a bounded number of rows."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Q, QuerySet

from annotator.learning.geoparsing import PRETRAINED
from annotator.learning.models import LANGUAGES, ModelKind, Version
from annotator.posts.models import Post, Sample
from annotator.projects.models import Member, Project
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import load_spans

LATEST_POSTS = 300
MAX_POINTS = 40  # of a learning curve


def taggers_in_use(project: Project, sources: dict[str, str]) -> list[dict[str, Any]]:
    """For each language, its tagger's parts and the latest control score, which is the whole tagger's."""
    current = list(project.versions.filter(state=Version.State.CURRENT).order_by("number"))
    taggers = []
    for lang, name in LANGUAGES.items():
        versions = [version for version in current if version.lang == lang]
        if not versions and lang not in sources:
            continue
        tagger: dict[str, Any] = {version.kind: version for version in versions}
        tagger["name"] = name
        tagger["control"] = versions[-1].scores.get("control") if versions else None
        tagger["pretrained"] = PRETRAINED in sources.get(lang, "")
        taggers.append(tagger)
    return taggers


def learning_curves(project: Project) -> list[dict[str, Any]]:
    """F1 on control posts against the number of training posts."""
    used = project.versions.filter(state__in=[Version.State.CURRENT, Version.State.EARLIER], origin="")
    scored = used.exclude(lang="").filter(scores__control__mentions__gt=0).order_by("number")
    f1_by_posts: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for lang, kind, posts, f1 in scored.values_list("lang", "kind", "examples", "scores__control__f1"):
        f1_by_posts[lang, kind][posts] = float(f1)
    curves = []
    for lang, name in LANGUAGES.items():
        labels = {ModelKind.QUICK: name, ModelKind.TRANSFORMER: f"{name}, with a new transformer"}
        for kind, label in labels.items():
            points = sorted(f1_by_posts[lang, kind].items())
            if points:
                # Thinned from the end, so that the latest point is always shown.
                step = len(points) // MAX_POINTS + 1
                curves.append({"name": label, "points": sorted(points[::-step])})
    return curves


def acceptance(viewer: Member) -> dict[str, Any]:
    """What became of the suggestions on the latest decided posts, and of the preselected places."""
    counts = Counter[str]()
    votes = _latest_votes(viewer, Sample.POOL, Sample.DEV)
    with_suggestions = votes.filter(task__stage=Stage.LABEL, shown__has_key="source")
    for shown, spans in with_suggestions.values_list("shown", "answer__spans"):
        suggested = set(load_spans(shown.get("suggestions", ())))
        marked = set(load_spans(spans))
        counts["answers"] += 1
        counts["untouched"] += suggested == marked
        counts["suggested"] += len(suggested)
        counts["kept"] += len(suggested & marked)
        counts["marked"] += len(marked)
        counts["added"] += sum(not any(map(span.overlaps, suggested)) for span in marked)
    preselected = votes.filter(task__stage=Stage.LINK1, shown__preselect=True)
    for first, chosen in preselected.values_list("shown__candidates__0", "answer__toponym__id"):
        counts["preselected"] += 1
        counts["chosen"] += first == chosen
    return {
        "kept": _share(counts["kept"], counts["suggested"]),
        "untouched": _share(counts["untouched"], counts["answers"]),
        "added": _share(counts["added"], counts["marked"]),
        "chosen": _share(counts["chosen"], counts["preselected"]),
    }


def agreement(viewer: Member) -> list[dict[str, Any]]:
    """Dev and control posts are both random samples, and differ only in whether they get suggestions."""
    # Imported here because it imports numpy, which most requests do without.
    from annotator.workflow.agreement.figures import labeling_headline

    with_suggestions = _latest_votes(viewer, Sample.DEV).filter(shown__has_key="source")
    without = _latest_votes(viewer, Sample.CONTROL)
    return [
        {"name": "With suggestions (dev posts)", **labeling_headline(with_suggestions)},
        {"name": "Without (control posts)", **labeling_headline(without)},
    ]


def _share(part: int, whole: int) -> dict[str, Any]:
    return {"share": part / whole if whole else None, "of": whole}


def _latest_votes(viewer: Member, *samples: str) -> QuerySet[Assignment]:
    posts = Post.objects.filter(project=viewer.project, sample__in=samples, decided_at__isnull=False)
    latest = posts.exclude(decided_by=Post.DecidedBy.IMPORT).order_by("-decided_at").values_list("pk", flat=True)
    return visible_answers(viewer, Q(task__post__in=list(latest[:LATEST_POSTS])), in_totals=True)
