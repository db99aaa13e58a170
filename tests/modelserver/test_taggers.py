import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelserver.evaluation.span_scores import span_score
from modelserver.gazetteer.index import Namesake
from modelserver.tagging.active_learning import least_confidence, mnlp, most_informative
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.tagging.gazetteer_matches import with_matches
from modelserver.tagging.tagger import Example, Match, Prediction, best_spans, possible_mentions
from modelserver.tagging.type_priors import PlaceType
from modelserver.text.bio import from_tags
from modelserver.text.spans import Span, check_spans
from modelserver.text.tokens import tokenize
from modelserver.text.words import tokens_of
from tests.learning.made import VILLAGES, examples, tiny_transformer

PLACE_TYPES = [PlaceType("ctc", "Town")]
TEXTS = st.text("aZ1 _#@.'\n\u200d\u064eﷺﬁİبلواـ🌊", max_size=30)


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    from modelserver.tagging.transformer import TransformerTagger

    tagger = Ensemble(CrfTagger(), TransformerTagger(tiny_transformer(tmp_path_factory.mktemp("tiny"))))
    tagger.fit(examples(400))
    return tagger


def test_each_tagger_learns_a_small_task(ensemble):
    unseen = examples(40, seed=1)
    for tagger in (ensemble.quick, ensemble.transformer, ensemble):
        assert span_score([it.spans for it in unseen], tagger.tag([Example(it.text) for it in unseen])).f1 == 1


def test_a_long_post_is_read_to_its_end(ensemble):
    text = " ".join(it.text for it in examples(100, seed=2))
    found = [text[start:end] for start, end, _ in ensemble.tag([Example(text)])[0]]
    assert sum(name in VILLAGES for name in found) > 90
    assert ensemble.transformer.predict([Example(text)])[0][-1].start > len(text) - 100


def test_windows_answer_for_each_word_once_and_fit_the_model(ensemble):
    text = " ".join("x" * (n % 13 + 1) for n in range(300))
    windows = ensemble.transformer._windows([Example(text)], [tokenize(text)])
    assert [word for window in windows for word in window.words] == list(range(300))
    assert all(max(window.first_pieces) < len(window.pieces) - 1 < 128 for window in windows)


@given(TEXTS)
def test_any_text_gets_spans_that_a_person_could_have_submitted(ensemble, text):
    for part in (text, f"{text} Zorvath {text}"):
        check_spans(ensemble.tag([Example(part)])[0], part, ["ctc"])


def test_a_name_is_found_behind_an_attached_preposition():
    places = ["زرفات", "كلبين", "دنمار"]
    taught = [Example(f"حريق ب{name} الآن {n}", [Span(6, 11, "ctc")]) for n in range(4) for name in places]
    tagger = Ensemble(CrfTagger())
    tagger.fit(taught)
    assert tagger.tag([Example("سيول وبزرفات الآن")]) == [[Span(7, 12, "ctc")]]


def test_a_name_that_was_marked_once_is_suggested_at_once():
    tagger = Ensemble(CrfTagger())
    tagger.fit(examples(3))
    assert tagger.tag([Example("we are in Quillby now")]) == [[Span(10, 17, "ctc")]]


def test_a_name_left_unmarked_inside_hashtags_is_still_suggested_where_it_stands_alone():
    kuwait = [Match(6, 12, "country", 4_000_000, True, 0)]
    alone = Example("سيول #الكويت", [Span(6, 12, "con")], matches=kuwait)
    tagger = Ensemble(CrfTagger())
    tagger.fit([alone] * 2 + [Example("#سيول_الكويت", matches=kuwait)] * 5)
    assert tagger.tag([alone]) == [alone.spans]


@given(st.lists(st.sampled_from("BIO"), max_size=8))
def test_certain_tags_give_the_spans_that_they_spell(tags):
    tokens = [(at, at + 1) for at in range(len(tags))]
    found = possible_mentions(tokens, *([float(tag == wanted) for tag in tags] for wanted in "BI"))
    spelled = from_tags(tokens, [f"{tag}-a" for tag in tags])
    assert list(found) == [(span.start, span.end - 1, 1) for span in spelled]


def test_mnlp_does_not_favour_a_long_post():
    short, long = Example("at Aba"), Example("at Aba and at Oyo and a good many more words")
    one, two = [Prediction(3, 6, 0.5, {})], [Prediction(3, 6, 0.5, {}), Prediction(14, 17, 0.5, {})]
    assert least_confidence(short, one) < least_confidence(long, two)
    assert mnlp(short, one) > mnlp(long, two)


def test_one_event_cannot_fill_the_queue():
    names = [f"{a}{b}" for a in "abcdefgh" for b in "abcdefgh"]
    posts = [Example(name, event="big" if n > 9 else "small") for n, name in enumerate(names)]
    predictions = [[Prediction(0, 2, 0.5 if post.event == "big" else 0.3, {})] for post in posts]
    assert 4 <= sum(posts[index].event == "small" for index in most_informative(posts, predictions, 20)) < 10


def test_a_new_name_that_a_pretrained_model_is_sure_of_is_suggested_until_people_have_passed_it_over():
    text, quick = "Roads to Quellby are cut", CrfTagger(PLACE_TYPES)

    def suggested():
        [spans] = Ensemble(quick).tag([Example(text)], [[Prediction(9, 16, 0.99, {})]])
        return [span[:2] for span in spans]

    assert suggested() == [(9, 16)]
    quick.fit(examples(300))
    assert suggested() == [(9, 16)]
    quick.fit([*examples(300), *(Example(f"Mr Quellby spoke {n}") for n in range(3))])
    assert suggested() == []


def test_a_word_with_stops_in_it_is_one_place_to_a_pretrained_model():
    from modelserver.tagging.transformer import _join_touching_words

    tokens = tokenize("U.S. Texas, Ohio")
    found = possible_mentions(tokens, *_join_touching_words(tokens, [1, 1, 1, 1, 1, 0, 1], [0] * 7))
    assert [(first, last) for first, last, _ in found] == [(0, 3), (4, 4), (6, 6)]


@pytest.mark.parametrize(
    ("text", "words"),
    [("بمستشفى الروضة", ["ب", "مستشفى", "الروضة"]), ("كورونا", ["كورونا"]), ("كالرياض", ["ك", "الرياض"])],
)
def test_a_preposition_is_cut_from_a_cue_or_an_article_and_corona_holds_no_verona(text, words):
    [example] = with_matches([Example(text)], lambda keys: {"ورونا": [Namesake("city", "IT", 250_000, "", 1)]}, {})
    assert [text[start:end] for start, end in tokens_of(example)] == words


def test_a_name_has_the_type_that_it_was_given_without_its_preposition():
    quick = CrfTagger([*PLACE_TYPES, PlaceType("sta", "State")])
    names = {"الزرفات": "sta", "الكلبين": "ctc", "الدنمار": "ctc"}
    quick.fit([Example(f"{name} {n}", [Span(0, 7, code)]) for n in range(3) for name, code in names.items()])
    assert best_spans(quick.add_types([Example("وبالزرفات")], [[Prediction(0, 9, 1.0, {})]])[0]) == [Span(0, 9, "sta")]
