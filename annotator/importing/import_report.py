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


REMOVAL_SENTENCES = {
    "deleted": "Posts deleted: {:,}.",
    "unlabelled": "Older posts whose imported labels were taken back: {:,}.",
    "handed_on": "Posts that stay, because a later import brought them too: {:,}.",
    "kept": "Posts kept as they are, because people or a later import have worked on them: {:,}.",
}


def report(import_: Import, max_notes: int | None = None) -> dict[str, Any]:
    result: dict[str, Any] = {"id": import_.number}
    for name in COUNTS:
        result[name] = import_.counts.get(name, 0)
    notes = import_.notes.order_by("id").values("file", "line", "reason")
    for kind in ImportNote.KINDS:
        result[kind] = list(notes.filter(kind=kind)[:max_notes])
    result["skipped"] = import_.counts.get("skipped", {})
    result["unknown_types"] = import_.counts.get("unknown_types", {})
    return result


def summary(counts: dict[str, Any]) -> list[tuple[int, str]]:
    """Each count with its caption. Of the zeros, only that of the posts added is given."""
    lines = []
    for name, caption in COUNTS.items():
        count = counts.get(name, 0)
        if count or name == "added":
            lines.append((count, caption))
    for reason, count in counts.get("skipped", {}).items():
        lines.append((count, f"Left out, as they {reason}"))
    return lines


def removal_in_words(result: dict[str, Any]) -> str:
    sentences = []
    for name, sentence in REMOVAL_SENTENCES.items():
        if result.get(name) or name == "deleted":
            sentences.append(sentence.format(result[name]))
    if result["releases"]:
        versions = ", ".join(result["releases"])
        sentences.append(f"Releases never change, and these hold some of the posts: {versions}.")
    else:
        sentences.append("No release holds any of them.")
    return " ".join(sentences)
