import pytest

from annotator.workflow.phases import Corrected, Linked, PassedOn, outcome

PLACE = {"name": "Tripoli", "level": "city", "country_code": "LY", "address": {}}
LIBYA = {**PLACE, "id": "geonames:1", "lat": 32.88, "lon": 13.19}
LIBYA_OSM = {**PLACE, "id": "osm:N1", "lat": 32.89, "lon": 13.18}
LEBANON = {**PLACE, "id": "geonames:2", "lat": 34.43, "lon": 35.84}
SPANS = [{"start": 0, "end": 4, "type": "ctc"}]


def chose(toponym, confidence=3):
    return {"toponym": toponym, "confidence": confidence, "correction": None}


def corrected(spans, revision=1):
    return {"toponym": None, "confidence": None, "correction": {"spans": spans, "revision": revision}}


@pytest.mark.parametrize(
    ("phase", "judgements", "expected"),
    [
        (1, [chose(LIBYA), chose(LIBYA, 2)], Linked(LIBYA)),
        (1, [chose(LIBYA), chose(LIBYA_OSM)], Linked(LIBYA_OSM)),
        (1, [chose(LIBYA), chose(LIBYA, 1)], PassedOn("unsure")),
        (1, [chose(LIBYA), chose(LEBANON)], PassedOn("different")),
        (1, [chose(LIBYA), chose(None)], PassedOn("different")),
        (1, [chose(None), chose(None)], PassedOn("not_found")),
        (1, [corrected(SPANS), corrected(SPANS)], Corrected(SPANS)),
        (1, [corrected(SPANS), corrected([])], PassedOn("correction")),
        (1, [corrected(SPANS), chose(LIBYA)], PassedOn("correction")),
        (1, [corrected(SPANS, revision=0), corrected(SPANS)], PassedOn("correction")),
        (2, [chose(LIBYA, 2)], Linked(LIBYA)),
        (2, [chose(LIBYA, 1)], PassedOn("unsure")),
        (2, [chose(None)], PassedOn("not_found")),
        (2, [corrected([])], Corrected([])),
        (3, [chose(LIBYA, 1)], Linked(LIBYA)),
        (3, [chose(None)], Linked(None)),
        (3, [corrected(SPANS)], Corrected(SPANS)),
    ],
)
def test_each_phase_follows_its_rule(phase, judgements, expected):
    for order in (judgements, judgements[::-1]):
        result = outcome(phase, order, revision=1)
        assert (type(result), result) == (type(expected), expected)
