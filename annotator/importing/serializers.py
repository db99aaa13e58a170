from typing import Any

from rest_framework import serializers

from annotator.importing.options import CHOICES
from annotator.jobs.serializers import JobSerializer
from annotator.projects.validation import BoundedList

MAX_POSTS = 1000
MAX_FILES = 100
MAX_NAMES = 200
MAX_NAME_LENGTH = 300


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=200, help_text=help_text)


def _list(help_text: str, max_length: int = 1000) -> serializers.ListField:
    child = serializers.CharField(max_length=MAX_NAME_LENGTH)
    return BoundedList(child=child, required=False, max_length=max_length, help_text=help_text)


class _NameMapping(serializers.JSONField):
    """An object of strings; in a multipart form, as JSON."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        names = super().to_internal_value(data)
        if not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
            raise serializers.ValidationError('Give an object of names, such as {"LOC": "oth"}.')
        if len(names) > MAX_NAMES:
            raise serializers.ValidationError(f"Give at most {MAX_NAMES} names.")
        for name in [*names, *names.values()]:
            if len(name) > MAX_NAME_LENGTH or not name.isprintable():
                raise serializers.ValidationError(f"A name is at most {MAX_NAME_LENGTH} printable characters.")
        return names


class OptionsSerializer(serializers.Serializer):
    event = _text("Default: the post's own `event`, or else the file's name.")
    countries = _list("The event's, as ISO codes.")
    labels = serializers.ChoiceField(CHOICES["labels"], required=False, help_text="What the posts' own labels become.")
    annotator = _text("Who made the labels that name nobody.")
    types = _NameMapping(required=False, help_text='From the file\'s type names to ours, or to "" to leave one out.')
    encoding = _text("Such as windows-1256.")
    columns = _NameMapping(required=False, help_text="From `text`, `id`, `date`, `event` or `labels` to its column.")
    dates = serializers.ChoiceField(CHOICES["dates"][1:], required=False, help_text="How to read 01/02/2024.")
    offsets = serializers.ChoiceField(CHOICES["offsets"][1:], required=False, help_text="What the offsets count.")
    copies = serializers.ChoiceField(CHOICES["copies"], required=False, help_text="How many copies people are given.")
    restore = serializers.BooleanField(required=False, help_text="Also take posts that an admin deleted.")
    keywords = _list("Take only posts with one of these.")
    languages = _list("Take only posts in one of these.")
    since = _text("Take only posts from this day on, such as 2020-08-04.")
    until = _text("Take only posts up to and on this day.")
    sample = serializers.IntegerField(required=False, min_value=1, max_value=10**9, help_text="Take only this many.")
    sample_by = serializers.ChoiceField(CHOICES["sample_by"], required=False)


class PostsSerializer(OptionsSerializer):
    posts = BoundedList(
        min_length=1, max_length=MAX_POSTS, help_text='Each as a line of JSONL would be: `{"id", "text", …}`.'
    )


class FilesSerializer(OptionsSerializer):
    files = BoundedList(child=serializers.FileField(allow_empty_file=True), min_length=1, max_length=MAX_FILES)


class NoteSerializer(serializers.Serializer):
    file = serializers.CharField()
    line = serializers.IntegerField()
    reason = serializers.CharField()


class ReportSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The import's number in its project.")
    job = JobSerializer(allow_null=True, help_text="The report is whole once its `state` is `done`.")
    added = serializers.IntegerField()
    duplicates = serializers.IntegerField(help_text="Rows whose id the project already had.")
    copies = serializers.IntegerField(help_text="New posts that are not put before people.")
    suggestions = serializers.IntegerField()
    decisions = serializers.IntegerField()
    annotations = serializers.IntegerField()
    links = serializers.IntegerField()
    unseen = serializers.IntegerField(help_text="Empty doccano rows, which are not counted as answers.")
    rejected = NoteSerializer(many=True)
    left_out = NoteSerializer(many=True, help_text="Files, sheets and columns that were not read.")
    conflicts = NoteSerializer(many=True)
    repaired = NoteSerializer(many=True)
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="How many rows, for each reason.")
    unknown_types = serializers.DictField(child=serializers.IntegerField(), help_text="To be mapped with `types`.")


class UndoSerializer(serializers.Serializer):
    force = serializers.BooleanField(default=False, help_text="Also delete posts that people have worked on.")


class DeletionSerializer(serializers.Serializer):
    ids = _list("The posts' own ids.", MAX_POSTS)
    handle = _text("Every post that names or retweets this account.")


class DeletedSerializer(serializers.Serializer):
    deleted = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.CharField(), help_text="The versions that hold any of them.")
