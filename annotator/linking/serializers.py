from typing import Any

from rest_framework import serializers

from annotator.assignments.api import AnswerSerializer, OfferSerializer, SpanSerializer, StoredSerializer
from annotator.gazetteer.serializers import ToponymSerializer
from annotator.linking.judging import GROUP_LIMIT
from annotator.linking.phases import CONTEXTS, HELPED


class CorrectionSerializer(serializers.Serializer):
    spans = SpanSerializer(many=True, help_text="What takes the mention's place. None drops it; keep it to add one.")
    reason = serializers.CharField(default="", allow_blank=True, max_length=1000, help_text="Needed for a drop.")


class JudgementSerializer(AnswerSerializer):
    toponym = serializers.CharField(required=False, allow_null=True, max_length=100, help_text="Null: no place found.")
    confidence = serializers.IntegerField(required=False, min_value=1, max_value=3)
    keyword = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="The search words.")
    comment = serializers.CharField(default="", allow_blank=True, max_length=2000)
    features = serializers.DictField(
        child=serializers.ChoiceField(HELPED, allow_null=True),
        default=dict,
        help_text=f"Whether each of {', '.join(CONTEXTS)} helped.",
    )
    correction = CorrectionSerializer(required=False, allow_null=True, help_text="In place of a toponym.")
    also = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        default=list,
        max_length=GROUP_LIMIT,
        help_text="Ids from `same_name`, to which this judgement applies too.",
    )

    def validate_features(self, features: dict[str, str | None]) -> dict[str, str]:
        if unknown := features.keys() - CONTEXTS:
            raise serializers.ValidationError(f"{min(unknown)!r} is not one of {', '.join(CONTEXTS)}.")
        return {name: helped for name, helped in features.items() if helped}

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("correction"):
            faults = {name: "A correction comes without this." for name in ("toponym", "also") if given.get(name)}
        else:
            faults = {name: "This field is required." for name in ("toponym", "confidence") if name not in given}
        if faults:
            raise serializers.ValidationError(faults)
        return given


class JudgedSerializer(StoredSerializer):
    left_out = serializers.ListField(child=serializers.IntegerField(), help_text="Those of `also` with no free slot.")


class OtherMentionSerializer(SpanSerializer):
    toponym = ToponymSerializer(allow_null=True)


class NamesakeSerializer(StoredSerializer):
    exact = serializers.BooleanField(help_text="False for a variant, such as Harris County for Harris.")
    before = serializers.CharField()
    text = serializers.CharField()
    after = serializers.CharField()
    type = serializers.CharField()
    lang = serializers.CharField()


class EarlierJudgementSerializer(serializers.Serializer):
    phase = serializers.IntegerField()
    toponym = ToponymSerializer(allow_null=True)
    confidence = serializers.IntegerField(allow_null=True)
    keyword = serializers.CharField()
    comment = serializers.CharField()
    correction = CorrectionSerializer(allow_null=True)


class LinkingSerializer(OfferSerializer):
    phase = serializers.IntegerField()
    mention = SpanSerializer()
    candidates = ToponymSerializer(many=True)
    preselect = serializers.BooleanField(help_text="Whether the first candidate is suggested.")
    other_mentions = OtherMentionSerializer(many=True)
    same_name = NamesakeSerializer(many=True)
    judgements = EarlierJudgementSerializer(many=True, help_text="In phases 2 and 3.")
    distance_km = serializers.FloatField(allow_null=True, help_text="Between the places chosen in phase 1.")
    why = serializers.CharField()
    event = serializers.DictField(help_text="`name`, `countries`, `bbox` and `url`.")
    reading = serializers.DictField(help_text="The post's `links` and `hashtags`, and whether it has a `thread`.")


class RelatedPostSerializer(serializers.Serializer):
    text = serializers.CharField()
    lang = serializers.CharField()
