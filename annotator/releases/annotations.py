"""Each person's own answers on the released posts, under a pseudonym."""

from collections.abc import Iterator

import numpy as np

from annotator.projects.models import Member, Project, Role
from annotator.releases.ledger import Ledger, digest
from annotator.releases.plan import bytewise
from annotator.releases.records import Json, in_idrisi_words
from annotator.releases.scrubbing import Scrubber, without_contacts
from annotator.workflow.visibility import visible_answers
from modelserver.text.masking import mask


def any_admin(project: Project) -> Member:
    """Every admin can download a release, so it shows what one may see who also annotates and has yet to answer."""
    return Member(pk=0, project=project, roles=[Role.ADMIN, Role.ANNOTATOR])


def raw_annotations(project: Project, ledger: Ledger, scrubber: Scrubber) -> Iterator[Json]:
    released = np.sort(ledger["id"])
    type_names = {code: kind.name for code, kind in project.types_by_code.items()}
    # Numbered as they first appear in the file, which says nothing of when someone joined.
    pseudonyms: dict[int, str] = {}
    answers = visible_answers(any_admin(project)).filter(task__post__decided_at__isnull=False)
    rows = answers.order_by(bytewise("task__post__external_id"), "task", "slot").values_list(
        *("task__post__external_id", "task__post__text", "member", "member__kind", "task__stage", "task__round"),
        *("answer", "shown", "task__mention__start", "task__mention__end", "task__mention__type"),
    )

    def typed(start: int, end: int, type: str) -> Json:
        return {"type": type_names.get(type, type), "start_offset": start, "end_offset": end}

    for external_id, text, member, kind, stage, round_, answer, shown, *mention in rows.iterator():
        key = digest(external_id)
        if key not in released[np.searchsorted(released, key) :][:1]:
            continue
        post_id = scrubber.post_id(external_id, text)
        text, correction, toponym = mask(text), answer.get("correction") or {}, answer.get("toponym")
        if toponym:
            toponym = without_contacts({key: value for key, value in toponym.items() if key != "osm_json"})
        spans = correction.get("spans", answer.get("spans"))
        comments = (answer.get("comment"), answer.get("flag"), correction.get("reason"))
        yield {
            "tweet_id": post_id,
            "annotator": pseudonyms.setdefault(member, f"A{len(pseudonyms) + 1:03}"),
            "annotator_kind": kind,
            "stage": stage,
            "round": round_,
            "guidelines_version": shown.get("guidelines"),
            "suggestions_shown": bool(shown.get("suggestions") or shown.get("preselect")),
            "mention": None if mention[0] is None else typed(*mention),
            "spans": spans and [typed(span["start"], span["end"], span["type"]) for span in spans],
            "toponym": scrubber.toponym(toponym, text),
            "confidence": answer.get("confidence"),
            "keyword": scrubber.typed(answer.get("keyword") or "", text),
            "features": in_idrisi_words(answer.get("features") or {}),
            "comment": scrubber.typed("\n".join(filter(None, comments)), text),
        }
