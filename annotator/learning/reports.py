"""The figures on the models page, each from a bounded number of rows."""

from collections import Counter
from typing import Any

from django.db.models import Q, QuerySet

from annotator.learning.models import LANGUAGES, ModelKind, Version
from annotator.posts.models import Post, Sample
from annotator.projects.models import Member, Project
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import load_spans

LATEST_POSTS, POINTS = 300, 40
State = Version.State


def in_use(project: Project, sources: dict[str, str]) -> list[dict[str, Any]]:
    """For each language, its tagger's parts and the latest control score, which is the whole tagger's."""
    current = list(project.versions.filter(state=State.CURRENT).order_by("number"))
    taggers = []
    for lang, name in LANGUAGES.items():
        own = [version for version in current if version.lang == lang]
        if own or lang in sources:
            parts = {version.kind: version for version in own}
            control = own[-1].scores.get("control") if own else None
            taggers.append(
                {"name": name, "control": control, "pretrained": "pretrained" in sources.get(lang, ""), **parts}
            )
    return taggers


def curves(project: Project) -> list[dict[str, Any]]:
    used = project.versions.filter(state__in=[State.CURRENT, State.EARLIER], origin="").exclude(lang="")
    scored = used.filter(scores__control__mentions__gt=0).order_by("number")
    rows = list(scored.values_list("lang", "kind", "examples", "scores__control__f1"))
    series = []
    for lang, name in LANGUAGES.items():
        for kind, label in ((ModelKind.QUICK, name), (ModelKind.TRANSFORMER, f"{name}, with a new transformer")):
            if points := sorted({posts: float(f1) for *which, posts, f1 in rows if which == [lang, kind]}.items()):
                series.append({"name": label, "points": points[:: -(len(points) // POINTS + 1)][::-1]})
    return series


def acceptance(viewer: Member) -> dict[str, Any]:
    """What became of the suggestions on the latest decided posts, and of the preselected places."""
    counts = Counter[str]()
    votes = _votes(viewer, Sample.POOL, Sample.DEV)
    aided = votes.filter(task__stage=Stage.LABEL, shown__has_key="source")
    for shown, spans in aided.values_list("shown", "answer__spans"):
        suggested, given = set(load_spans(shown.get("suggestions", ()))), set(load_spans(spans))
        added = sum(not any(map(span.overlaps, suggested)) for span in given)
        counts.update(answers=1, untouched=suggested == given, suggested=len(suggested), kept=len(suggested & given))
        counts.update(marked=len(given), added=added)
    preselected = votes.filter(task__stage=Stage.LINK1, shown__preselect=True)
    for first, chosen in preselected.values_list("shown__candidates__0", "answer__toponym__id"):
        counts.update(preselected=1, chosen=first == chosen)
    shares = {"kept": "suggested", "untouched": "answers", "added": "marked", "chosen": "preselected"}
    return {
        part: {"share": counts[part] / counts[of] if counts[of] else None, "of": counts[of]}
        for part, of in shares.items()
    }


def agreement(viewer: Member) -> list[dict[str, Any]]:
    """Dev and control posts are both random samples, and differ only in whether they get suggestions."""
    from annotator.workflow.agreement.figures import (
        labeling_headline,  # It imports numpy, which most requests do without.
    )

    return [
        {
            "name": "With suggestions (dev posts)",
            **labeling_headline(_votes(viewer, Sample.DEV).filter(shown__has_key="source")),
        },
        {"name": "Without (control posts)", **labeling_headline(_votes(viewer, Sample.CONTROL))},
    ]


def _votes(viewer: Member, *samples: str) -> QuerySet[Assignment]:
    posts = Post.objects.filter(project=viewer.project, sample__in=samples, decided_at__isnull=False)
    latest = posts.exclude(decided_by=Post.DecidedBy.IMPORT).order_by("-decided_at").values_list("pk", flat=True)
    return visible_answers(viewer, Q(task__post__in=list(latest[:LATEST_POSTS])), in_totals=True)
