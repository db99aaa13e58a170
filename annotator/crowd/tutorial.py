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

PRACTICE_ITEMS = 3
WORKED_EXAMPLES = 2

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
    """The post's text in marked and unmarked stretches, as templates/crowd/marked.html takes it."""
    text = post.masked
    types = post.project.types_by_code
    stretches: list[dict[str, Any]] = []
    position = 0
    for start, end, code in spans:
        stretches.append({"text": text[position:start]})
        stretches.append({"text": text[start:end], "type": code, "name": str(types.get(code, ""))})
        position = end
    stretches.append({"text": text[position:]})
    return stretches


def lesson_of(check: Check) -> Lesson:
    task = check.task
    if task.mention and check.link:
        return Lesson(task.post, [task.mention.span], check.note, check.link.toponym)
    return Lesson(task.post, load_spans(check.answer()["spans"]), check.note)


def lessons(member: Member, stage: str) -> tuple[list[Lesson], list[Lesson]]:
    """The practice round, and the worked examples. Made-up posts stand in for whichever the project lacks."""
    served = Task.objects.filter(served_by(member))
    checks = live_checks(member.project, stage).filter(practice=True, task__in=served).with_answers().order_by("pk")
    own = [lesson_of(check) for check in checks[: PRACTICE_ITEMS + WORKED_EXAMPLES]]
    if len(own) > PRACTICE_ITEMS:
        return own[:PRACTICE_ITEMS], own[PRACTICE_ITEMS:]

    lang = _language_for(member)
    if stage == Stage.LABEL:
        made_up = _made_up_posts(member.project, lang)
        return own or made_up[:PRACTICE_ITEMS], made_up[PRACTICE_ITEMS:]
    made_up = _made_up_mentions(member.project, lang)
    return own or made_up[:-1], made_up[-1:]


def _language_for(member: Member) -> str:
    if len(member.languages) == 1:
        return str(member.languages[0])
    return "ar" if get_language() == "ar" else "en"


def _made_up_posts(project: Project, lang: str) -> list[Lesson]:
    type_for = _type_for_level(project)
    if "city" not in type_for or "country" not in type_for:
        return []
    made_up = []
    for text, places, note in _TO_LABEL[lang]:
        spans = [_span(text, name, type_for[level]) for name, level in places.items()]
        made_up.append(Lesson(_post(project, text, lang), spans, note))
    return made_up


def _made_up_mentions(project: Project, lang: str) -> list[Lesson]:
    town_type = _type_for_level(project).get("city", "")
    made_up = []
    for text, name, country in _TO_LINK[lang]:
        for toponym in search(project, name).toponyms:
            if toponym["level"] == "city" and toponym["country_code"] == country:
                made_up.append(Lesson(_post(project, text, lang), [_span(text, name, town_type)], str(_CLUE), toponym))
                break
    return made_up


def _type_for_level(project: Project) -> dict[str, str]:
    """The code of the first type that stands for each level."""
    codes: dict[str, str] = {}
    for mention_type in project.types_by_code.values():
        for level in mention_type.levels:
            codes.setdefault(level, mention_type.code)
    return codes


def _post(project: Project, text: str, lang: str) -> Post:
    return Post(project=project, event=Event(), text=text, lang=lang)


def _span(text: str, name: str, code: str) -> Span:
    return Span(text.index(name), text.index(name) + len(name), code)
