"""What a file's labels become, and what the report says of those that could not be stored."""

import json

from annotator.importing.chunks import Chunk, Matches
from annotator.importing.storing_links import store_links
from annotator.posts.bulk import among, insert_like
from annotator.posts.models import Addition, Suggestion
from annotator.projects.models import Member, Project
from annotator.workflow.imported_labels import ImportedAnnotation, Outcome, add_annotations, decide_as_gold
from annotator.workflow.models import Assignment
from modelserver.text.spans import dump_spans, load_spans

GOLD_CONFLICTS = {
    Outcome.DIFFERENT: "The post is decided already, with other mentions, which stay.",
    Outcome.IN_HAND: "People are labelling or reviewing the post, and their work stays.",
}
ANNOTATION_CONFLICTS = {
    Outcome.DIFFERENT: "“{name}” has another annotation of this post, which stays.",
    Outcome.NO_SLOT: "The post needs no more annotators, so “{name}” was left out.",
}


def store_labels(chunk: Chunk, labelled: Matches) -> None:
    """No post comes twice in `labelled`."""
    match chunk.options.labels:
        case "suggest":
            _store_suggestions(chunk, labelled)
        case "gold":
            _store_gold(chunk, labelled)
            store_links(chunk, labelled)
        case "annotations":
            _store_annotations(chunk, labelled)


def _store_suggestions(chunk: Chunk, labelled: Matches) -> None:
    # An empty suggestion is not stored, as it would keep the model from making one.
    marked = [(post, row) for post, row in labelled if not post.decided_at and row.marks]
    present = Suggestion.objects.filter(pk__in=among([post.pk for post, _row in marked]))
    earlier = {suggestion.pk: suggestion for suggestion in present}
    Suggestion.objects.filter(pk__in=earlier).exclude(source=Suggestion.IMPORTED).delete()
    rows = []
    for post, row in marked:
        spans = [mark.span for mark in row.marks]
        old = earlier.get(post.pk)
        if old is None or old.source != Suggestion.IMPORTED:
            rows.append((post.pk, json.dumps(dump_spans(spans))))
            chunk.record_label(post, Addition.Kind.SUGGESTION)
        elif load_spans(old.spans) != spans:
            chunk.note("conflicts", row, "The post has other imported suggestions, which stay.")
    insert_like(Suggestion(source=Suggestion.IMPORTED), ["post_id", "spans"], rows)


def _store_gold(chunk: Chunk, labelled: Matches) -> None:
    gold = {}
    for post, row in labelled:
        gold[post.pk] = [mark.span for mark in row.marks]
    outcomes = decide_as_gold(gold)
    for post, row in labelled:
        outcome = outcomes[post.pk]
        if outcome == Outcome.ADDED:
            chunk.record_label(post, Addition.Kind.DECISION)
        elif outcome in GOLD_CONFLICTS:
            chunk.note("conflicts", row, GOLD_CONFLICTS[outcome])


def _store_annotations(chunk: Chunk, labelled: Matches) -> None:
    sources = []
    for post, row in labelled:
        sources += [(post, row, name) for name in row.labels]
    names = dict.fromkeys(name for _post, _row, name in sources)
    members = _imported_members(chunk.project, list(names))
    annotations = []
    for post, row, name in sources:
        spans = [mark.span for mark in row.labels[name]]
        annotations.append(ImportedAnnotation(post.pk, members[name], spans))

    results = add_annotations(chunk.project, annotations)
    for (post, row, name), result in zip(sources, results, strict=True):
        if isinstance(result, Assignment):
            chunk.record_label(post, Addition.Kind.ANNOTATION, result.pk)
        elif result in ANNOTATION_CONFLICTS:
            chunk.note("conflicts", row, ANNOTATION_CONFLICTS[result].format(name=name))


def _imported_members(project: Project, names: list[str]) -> dict[str, Member]:
    """They have no role, so that nobody counts on them for the work that is left."""
    existing = project.members.filter(kind=Member.Kind.IMPORTED, name__in=names)
    members = {member.name: member for member in existing}
    missing = [name for name in names if name not in members]
    new = [Member(project=project, name=name, kind=Member.Kind.IMPORTED) for name in missing]
    for member in Member.objects.bulk_create(new):
        members[member.name] = member
    return members
