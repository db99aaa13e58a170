"""Worked examples and the practice round: the project's practice items or, while it has none, made-up posts."""

from typing import Any, NamedTuple

from django.utils.translation import get_language, gettext_lazy

from annotator.crowd.making_checks import live_checks
from annotator.crowd.models import Check
from annotator.gazetteer.search import search
from annotator.posts.models import Post
from annotator.projects.models import Event, Member, Project
from annotator.workflow.eligibility import served_by
from annotator.workflow.models import Task
from annotator.workflow.stages import Stage
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.spans import Span, load_spans

PRACTICE, EXAMPLES = 3, 2

_TWO = gettext_lazy("A town and its country are two places, each with its own type.")
_NONE = gettext_lazy("A place with no name is not marked. Submit such a post as it is.")
_WHOLE = gettext_lazy("Mark the whole name, and no word around it.")
# Each place is given with its level, which finds the project's type for it. The practice comes first.
_TO_LABEL: dict[str, list[tuple[str, dict[str, str], Any]]] = {
    "en": [
        ("Roads into Valencia are shut as more rain reaches Spain", {"Valencia": "city", "Spain": "country"}, _TWO),
        ("The water has reached the old bridge. Please stay indoors tonight", {}, _NONE),
        ("Volunteers needed in San Antonio to sort donated blankets", {"San Antonio": "city"}, _WHOLE),
        ("Tents are on their way to Cusco, Peru, after the landslide", {"Cusco": "city", "Peru": "country"}, _TWO),
        ("Our school is closed until the power is back", {}, _NONE),
    ],
    "ar": [
        ("إغلاق الطرق في صفاقس مع وصول الأمطار إلى ليبيا", {"صفاقس": "city", "ليبيا": "country"}, _TWO),
        ("وصلت المياه إلى الجسر، نرجو البقاء في المنازل الليلة", {}, _NONE),
        ("نحتاج متطوعين في شرم الشيخ لفرز البطانيات", {"شرم الشيخ": "city"}, _WHOLE),
        ("الخيام في طريقها إلى أغادير جنوب المغرب", {"أغادير": "city", "المغرب": "country"}, _TWO),
        ("مدرستنا مغلقة حتى تعود الكهرباء", {}, _NONE),
    ],
}
_CLUE = gettext_lazy("Several places have this name. The rest of the post tells which one is meant.")
_TO_LINK = {
    "en": [
        ("The storm has cut power in Tripoli and along Lebanon's north coast", "Tripoli", "LB"),
        ("Shelters are open in Perth as snow closes roads across Scotland", "Perth", "GB"),
        ("Floods in Hyderabad: Pakistan's army is sending boats", "Hyderabad", "PK"),
    ],
    "ar": [
        ("العاصفة تقطع الكهرباء في طرابلس وعلى ساحل لبنان الشمالي", "طرابلس", "LB"),
        ("سيول في صور وطرق مغلقة في شرق سلطنة عمان", "صور", "OM"),
        ("أمطار غزيرة على طرابلس وغرب ليبيا", "طرابلس", "LY"),
    ],
}


class Lesson(NamedTuple):
    post: Post
    spans: list[Span]  # the answer or, with a toponym, the mention to link
    note: str
    toponym: Toponym | None = None

    @property
    def pieces(self) -> list[dict[str, Any]]:
        return pieces(self.post, self.spans)


def pieces(post: Post, spans: list[Span]) -> list[dict[str, Any]]:
    """For templates/crowd/marked.html."""
    text, types, at = post.masked, post.project.types_by_code, 0
    parts: list[dict[str, Any]] = []
    for start, end, code in spans:
        parts += [{"text": text[at:start]}, {"text": text[start:end], "type": code, "name": str(types.get(code, ""))}]
        at = end
    return [*parts, {"text": text[at:]}]


def lesson_of(check: Check) -> Lesson:
    task = check.task
    spans = [task.mention.span] if task.mention else load_spans(check.answer()["spans"])
    return Lesson(task.post, spans, check.note, check.link.toponym if check.link else None)


def lessons(member: Member, stage: str) -> tuple[list[Lesson], list[Lesson]]:
    """The practice round, and the worked examples."""
    own = live_checks(member.project, stage).filter(practice=True, task__in=Task.objects.filter(served_by(member)))
    taught = [lesson_of(check) for check in own.with_answers().order_by("pk")[: PRACTICE + EXAMPLES]]
    if len(taught) > PRACTICE:
        return taught[:PRACTICE], taught[PRACTICE:]
    lang = member.languages[0] if len(member.languages) == 1 else "ar" if get_language() == "ar" else "en"
    made_up = (_made_up_posts if stage == Stage.LABEL else _made_up_mentions)(member.project, lang)
    split = PRACTICE if stage == Stage.LABEL else len(made_up) - 1
    return taught or made_up[:split], made_up[split:]


def _made_up_posts(project: Project, lang: str) -> list[Lesson]:
    codes = _codes(project)
    if not {"city", "country"} <= codes.keys():
        return []
    return [
        Lesson(_post(project, text, lang), [_span(text, name, codes[level]) for name, level in places.items()], note)
        for text, places, note in _TO_LABEL[lang]
    ]


def _made_up_mentions(project: Project, lang: str) -> list[Lesson]:
    found, code = [], _codes(project).get("city", "")
    for text, name, country in _TO_LINK[lang]:
        towns = (it for it in search(project, name).toponyms if (it["level"], it["country_code"]) == ("city", country))
        if town := next(towns, None):
            found.append(Lesson(_post(project, text, lang), [_span(text, name, code)], str(_CLUE), town))
    return found


def _codes(project: Project) -> dict[str, str]:
    return {level: kind.code for kind in reversed(project.types_by_code.values()) for level in kind.levels}


def _post(project: Project, text: str, lang: str) -> Post:
    return Post(project=project, event=Event(), text=text, lang=lang)


def _span(text: str, name: str, code: str) -> Span:
    return Span(text.index(name), text.index(name) + len(name), code)
