from typing import Any

from rest_framework import serializers

from annotator.gazetteer.serializers import ToponymSerializer
from annotator.projects.validation import BoundedList
from annotator.workbench.serializers import (
    AnswerSerializer,
    OfferSerializer,
    SpanSerializer,
    StoredSerializer,
    span_list,
)
from annotator.workflow.namesakes import GROUP_LIMIT
from annotator.workflow.phases import CONTEXTS, HELPED


def _mention_ids(help_text: str, required: bool = True) -> BoundedList:
    mention_id = serializers.IntegerField(min_value=1, max_value=2**62)
    return BoundedList(child=mention_id, max_length=GROUP_LIMIT, required=required, help_text=help_text)


class FeaturesField(serializers.DictField):
    child = serializers.ChoiceField(HELPED, allow_null=True)

    def run_child_validation(self, data: Any) -> dict[str, str]:
        """The names are checked first, so there are never more values to check than contexts."""
        for name in data:
            if name not in CONTEXTS:
                raise serializers.ValidationError(f"{name[:50]!r} is not one of {', '.join(CONTEXTS)}.")
        features = super().run_child_validation(data)
        return {name: helped for name, helped in features.items() if helped}


class CorrectionSerializer(serializers.Serializer):
    spans = span_list(help_text="What takes the mention's place. None drops it; keep it to add one.")
    reason = serializers.CharField(default="", allow_blank=True, max_length=1000, help_text="Needed for a drop.")
    revision = serializers.IntegerField(required=False, help_text="The item's, as you got it.")
    words = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="Each span's text.")


class JudgementSerializer(AnswerSerializer):
    toponym = serializers.CharField(required=False, allow_null=True, max_length=100, help_text="Null: no place found.")
    confidence = serializers.IntegerField(required=False, min_value=1, max_value=3)
    keyword = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="The search words.")
    comment = serializers.CharField(default="", allow_blank=True, max_length=2000)
    features = FeaturesField(default=dict, help_text=f"Whether each of {', '.join(CONTEXTS)} helped.")
    correction = CorrectionSerializer(required=False, allow_null=True, help_text="In place of a toponym.")
    also = _mention_ids(
        "Ids from `same_name`, to which this judgement applies too. An id that you leave out of a changed "
        "judgement's list has its answer withdrawn. Without the list, no other answer is touched.",
        required=False,
    )
    also_before = _mention_ids("Your stored answer's `also`, as you got it. No others are withdrawn.", required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("correction"):
            faults = {name: "A correction comes without this." for name in ("toponym", "also") if given.get(name)}
        else:
            faults = {name: "This field is required." for name in ("toponym", "confidence") if name not in given}
        if faults:
            raise serializers.ValidationError(faults)
        return given


class JudgedSerializer(StoredSerializer):
    also = _mention_ids("Those of `also` that have this judgement.")
    left_out = _mention_ids("Those of `also` with no free slot.")
    kept = _mention_ids("Those taken out of `also` that have moved on, and so keep your earlier judgement.")


class OtherMentionSerializer(SpanSerializer):
    toponym = ToponymSerializer(allow_null=True)


class EarlierJudgementSerializer(serializers.Serializer):
    phase = serializers.IntegerField()
    toponym = ToponymSerializer(allow_null=True)
    confidence = serializers.IntegerField(allow_null=True)
    keyword = serializers.CharField()
    comment = serializers.CharField()
    correction = CorrectionSerializer(allow_null=True)


class NamesakeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    exact = serializers.BooleanField(help_text="False for a variant, such as Harris County for Harris.")
    ticked = serializers.BooleanField(help_text="Exact and, in phases 2 and 3, with the same judgements as this one.")
    before = serializers.CharField(help_text="Up to 280 characters, as is `after`.")
    text = serializers.CharField()
    after = serializers.CharField()
    type = serializers.CharField()
    lang = serializers.CharField()
    why = serializers.CharField()
    judgements = EarlierJudgementSerializer(many=True)


class LinkingSerializer(OfferSerializer):
    phase = serializers.IntegerField()
    mention = SpanSerializer()
    revision = serializers.IntegerField(help_text="Counts the changes to the post's mentions.")
    candidates = ToponymSerializer(many=True)
    preselect = serializers.BooleanField(help_text="Whether the first candidate is suggested.")
    other_mentions = OtherMentionSerializer(many=True)
    same_name = NamesakeSerializer(many=True)
    judgements = EarlierJudgementSerializer(many=True, help_text="In phases 2 and 3.")
    distance_km = serializers.FloatField(allow_null=True, help_text="Between the places chosen in phase 1.")
    why = serializers.CharField()
    event = serializers.DictField(
        help_text="`name`, `countries`, `bbox`, `url`, and `surroundings`: places that show where it is."
    )
    reading = serializers.DictField(help_text="The post's `links` and `hashtags`, and whether it has a `thread`.")


class RelatedPostSerializer(serializers.Serializer):
    text = serializers.CharField()
    lang = serializers.CharField()
