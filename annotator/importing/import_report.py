"""What an import did."""

from typing import Any

from annotator.posts.models import Import, ImportNote

COUNTS = {
    "added": "Posts added",
    "duplicates": "Rows whose id the project already had",
    "copies": "Copies and retweets, not put before people",
    "suggestions": "Posts given suggestions",
    "decisions": "Posts decided",
    "annotations": "Annotations added",
    "links": "Links added",
    "unseen": "Empty doccano rows, not counted as answers: the member may never have seen the post",
}


def report(batch: Import, most: int | None = None) -> dict[str, Any]:
    notes = batch.notes.order_by("id").values("file", "line", "reason")
    return {
        "id": batch.number,
        **{name: batch.counts.get(name, 0) for name in COUNTS},
        **{kind: list(notes.filter(kind=kind)[:most]) for kind in ImportNote.KINDS},
        "skipped": batch.counts.get("skipped", {}),
        "unknown_types": batch.counts.get("unknown_types", {}),
    }


def summary(counts: dict[str, Any]) -> list[tuple[int, str]]:
    lines = [(counts.get(name, 0), words) for name, words in COUNTS.items() if counts.get(name) or name == "added"]
    return lines + [(count, f"Left out, as they {reason}") for reason, count in counts.get("skipped", {}).items()]


def removal_in_words(result: dict[str, Any]) -> str:
    words = {
        "deleted": "Posts deleted: {:,}.",
        "unlabelled": "Older posts whose imported labels were taken back: {:,}.",
        "handed_on": "Posts that stay, because a later import brought them too: {:,}.",
        "kept": "Posts kept as they are, because people or a later import have worked on them: {:,}.",
    }
    said = [line.format(result[name]) for name, line in words.items() if result.get(name) or name == "deleted"]
    if result["releases"]:
        return " ".join(
            [*said, f"Releases never change, and these hold some of the posts: {', '.join(result['releases'])}."]
        )
    return " ".join([*said, "No release holds any of them."])
