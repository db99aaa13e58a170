"""Each person's own answers on the released posts, under a pseudonym."""

from collections.abc import Iterator

import numpy as np

from annotator.projects.models import Member, Project, Role
from annotator.releases.contact_details import without_contacts
from annotator.releases.ledger import Ledger, id_hash
from annotator.releases.records import Json, idrisi_features
from annotator.releases.scrubbing import Scrubber
from annotator.releases.split_plan import bytewise
from annotator.workflow.visibility import visible_answers
from modelserver.gazetteer.toponyms import without_osm_json
from modelserver.text.masking import mask

_COLUMNS = (
    "task__post__external_id",
    "task__post__text",
    "member_id",
    "member__kind",
    "task__stage",
    "task__round",
    "answer",
    "shown",
    "task__mention__start",
    "task__mention__end",
    "task__mention__type",
)


def any_admin(project: Project) -> Member:
    """Whose view of the answers a release has.

    Every admin can download a release, even one who also annotates and has yet to answer.
    """
    return Member(pk=0, project=project, roles=[Role.ADMIN, Role.ANNOTATOR])


def raw_annotations(project: Project, ledger: Ledger, scrubber: Scrubber) -> Iterator[Json]:
    released_ids = np.sort(ledger["id"])
    type_names = {code: location_type.name for code, location_type in project.types_by_code.items()}
    # People are numbered as they first appear in the file, which says nothing of when they joined.
    pseudonyms: dict[int, str] = {}
    answers = visible_answers(any_admin(project)).filter(task__post__decided_at__isnull=False)
    answers = answers.order_by(bytewise("task__post__external_id"), "task", "slot")

    def is_released(external_id: str) -> bool:
        hashed = id_hash(external_id)
        position = np.searchsorted(released_ids, hashed)
        return bool(position < len(released_ids) and released_ids[position] == hashed)

    def span_json(start: int, end: int, code: str) -> Json:
        return {"type": type_names.get(code, code), "start_offset": start, "end_offset": end}

    for row in answers.values(*_COLUMNS).iterator():
        external_id = row["task__post__external_id"]
        if not is_released(external_id):
            continue
        post_id = scrubber.post_id(external_id, row["task__post__text"])
        text = mask(row["task__post__text"])
        answer = row["answer"]
        shown = row["shown"]
        correction = answer.get("correction") or {}

        mention = None
        if row["task__mention__start"] is not None:
            mention = span_json(row["task__mention__start"], row["task__mention__end"], row["task__mention__type"])
        spans = correction.get("spans", answer.get("spans"))
        if spans:
            spans = [span_json(span["start"], span["end"], span["type"]) for span in spans]
        toponym = answer.get("toponym")
        if toponym:
            toponym = without_contacts(without_osm_json(toponym))
        comments = (answer.get("comment"), answer.get("flag"), correction.get("reason"))
        comment = "\n".join(part for part in comments if part)

        yield {
            "tweet_id": post_id,
            "annotator": pseudonyms.setdefault(row["member_id"], f"A{len(pseudonyms) + 1:03}"),
            "annotator_kind": row["member__kind"],
            "stage": row["task__stage"],
            "round": row["task__round"],
            "guidelines_version": shown.get("guidelines"),
            "suggestions_shown": bool(shown.get("suggestions") or shown.get("preselect")),
            "mention": mention,
            "spans": spans,
            "toponym": scrubber.toponym(toponym, text),
            "confidence": answer.get("confidence"),
            "keyword": scrubber.member_text(answer.get("keyword") or "", text),
            "features": idrisi_features(answer.get("features") or {}),
            "comment": scrubber.member_text(comment, text),
        }
