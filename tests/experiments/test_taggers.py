import pytest
import torch
from django.core.management import CommandError
from transformers import AutoModel

from modelserver.experiments.bilstm import BilstmTagger
from modelserver.experiments.embedders import LETTERS_A_WORD, Encoder, WordsAndLetters
from modelserver.experiments.encoders import load
from modelserver.experiments.luke import LukeTagger, candidates, span_classifier
from modelserver.experiments.passages import passages
from modelserver.experiments.systems import ExperimentError, Settings
from modelserver.tagging.tagger import Example
from modelserver.text.spans import Span
from tests.experiments import toy
from tests.experiments.toy import experiment

QUICK = "--epochs 8 --batch-size 16 --hidden 16 --dropout 0.1 --rate 0.02 --encoder-rate 0.003"
LUKE = "--epochs 10 --batch-size 16 --rate 0.004"


@pytest.mark.parametrize(
    ("model", "family", "options"),
    [
        ("crf", None, ""),
        ("cnn-bilstm-crf", None, QUICK),
        ("cnn-bilstm-crf-mtl", None, QUICK + " --clean"),
        ("bert-bilstm-crf", "bert", QUICK),
        ("bert-bilstm-crf-mtl", "roberta", QUICK),
        ("luke", "roberta", LUKE),
        ("luke", "luke", LUKE),
        ("default", None, ""),
        ("default", "bert", "--epochs 2"),
    ],
)
def test_each_tagger_learns_a_small_task(release, tiny, model, family, options):
    result = experiment(release, model, options, **({"base": tiny(family)} if family else {}))
    assert result["f1"] > 0.9
    assert result["behaviour"]["inv"]["f1"] > 0.8
    assert result["stand_in"] == (bool(family) and model != "default")


@pytest.mark.parametrize("model", ["cnn-bilstm-crf-mtl", "luke"])
def test_the_same_seed_gives_the_same_figures_and_another_seed_others(release, tiny, model):
    options = "--epochs 2 --batch-size 8 --hidden 8 --longest-span 2 --rate 0.01 --seed "
    first, again, other = (experiment(release, model, options + seed, base=tiny("bert")) for seed in "112")
    assert first == again
    assert (first["dev_by_epoch"], first["behaviour"]) != (other["dev_by_epoch"], other["behaviour"])


def test_the_epoch_is_chosen_on_dev_and_test_chooses_nothing(db, tmp_path):
    wrong = toy.lines(12, 5, names={"sta": toy.NAMES["ctc"]})
    usual, odd = (
        experiment(toy.folder(tmp_path / name, test=test), "cnn-bilstm-crf", QUICK + " --patience 2")
        for name, test in (("usual", None), ("odd", wrong))
    )
    assert usual["dev_by_epoch"] == odd["dev_by_epoch"]
    assert usual["dev"]["f1"] == max(usual["dev_by_epoch"])
    assert (odd["f1"], odd["untyped_f1"]) == (0, 1)


def test_epochs_in_which_it_finds_next_to_nothing_use_up_no_patience(db, tmp_path):
    release = toy.folder(tmp_path / "release", toy.lines(16, 1))
    result = experiment(release, "cnn-bilstm-crf", "--hidden 8 --patience 1 --epochs 4 --rate 1e-8")
    assert len(result["dev_by_epoch"]) == 4


def test_glove_tells_the_type_of_a_word_that_only_the_test_split_has(db, tmp_path):
    # They differ only after the letters that the CNN reads.
    words = ["q" * LETTERS_A_WORD + str(number) for number in range(12)]
    seen, unseen = ({"ctc": part[::2], "sta": part[1::2]} for part in (words[:8], words[8:]))
    release = toy.folder(tmp_path / "release", toy.lines(64, 2, names=seen), [], toy.lines(24, 1, names=unseen))
    glove = tmp_path / "glove.txt"
    glove.write_text("".join(f"{word} {'0 3' if n % 2 else '3 0'}\n" for n, word in enumerate([*words, "town . ."])))
    assert experiment(release, "cnn-bilstm-crf", QUICK, glove=glove)["f1"] > 0.9
    glove.write_text("floods 1 2\nhit 1 x\n")
    with pytest.raises(CommandError, match=r"glove\.txt, line 2"):
        experiment(release, "cnn-bilstm-crf", glove=glove)


def test_the_untyped_head_teaches_only_the_tuned_layers_below_it(tiny):
    def gradients(**settings):
        settings = Settings(base=str(tiny("bert")), hidden=4, **settings)
        tagger = BilstmTagger(settings, ["ctc"], Encoder(settings), mtl=True)
        tagger.heads[0].loss = lambda *_: 0
        tagger._loss(passages([Example("floods hit Kochi", [Span(11, 16, "ctc")])], False, True)).backward()
        return [layer.output.dense.weight.grad is not None for layer in tagger.embedder.model.encoder.layer]

    assert gradients(tuned_layers=2) == [True, False]
    assert gradients(tuned_layers=2, mtl_layer=1) == [True, True]
    assert gradients(tuned_layers=1) == [False, True]


@pytest.mark.parametrize("family", ["bert", "roberta", "luke"])
def test_luke_starts_out_reading_words_as_its_base_does(tiny, family):
    source, tokenizer = load(str(tiny(family)), AutoModel)
    luke, words = span_classifier(source, tokenizer).luke.eval(), torch.tensor([[2, 7, 9, 8, 3]])
    assert torch.allclose(luke(words).last_hidden_state, source(words).last_hidden_state, atol=1e-5)
    if family == "luke":
        assert torch.equal(luke.get_entity_embeddings().weight[1], source.get_entity_embeddings().weight[2])


def test_lukes_candidates_neither_hold_links_nor_end_in_punctuation():
    words = ["U", ".", "S", ".", "https://t.co/x", "#", "Kochi", "!"]
    assert ["".join(words[first : last + 1]) for first, last in candidates(words, 4)] == [
        "U", "U.", "U.S", "U.S.", "S", "S.", "#Kochi", "Kochi",
    ]  # fmt: skip


def test_cleaning_keeps_the_words_of_any_script_at_their_offsets():
    text = "RT @0000: 🙏 سيول in Beirá… https://t.co/x!"
    [passage] = passages([Example(text)], clean=True)
    assert passage.words == ["RT", "user", ":", "سيول", "in", "Beirá", "!"]
    assert text[slice(*passage.tokens[5])] == "Beirá"


def test_posts_that_are_empty_or_longer_than_the_encoder_are_read(tiny):
    settings = Settings(base=str(tiny("roberta")), hidden=4, epochs=1, longest_span=1)
    long = "xzqjkwvy " * 130 + "Kochi"
    posts = [Example(""), Example("!"), Example(long, [Span(len(long) - 5, len(long), "ctc")])]
    embedders = Encoder(settings), WordsAndLetters(settings, [])
    for tagger in (LukeTagger(settings, ["ctc"]), *(BilstmTagger(settings, ["ctc"], it, True) for it in embedders)):
        tagger.fit(posts)
        assert len(tagger.tag(posts)) == 3


def test_weights_in_a_pickle_are_refused(release, tiny, tmp_path):
    model, tokenizer = load(str(tiny("bert")), AutoModel)
    model.config.save_pretrained(tmp_path / "pickled")
    tokenizer.save_pretrained(tmp_path / "pickled")
    torch.save(model.state_dict(), tmp_path / "pickled" / "pytorch_model.bin")
    for name in ("bert-bilstm-crf", "luke", "default"):
        with pytest.raises(CommandError, match="safetensors"):
            experiment(release, name, base=tmp_path / "pickled")


def test_a_tokenizer_that_will_not_load_is_named_as_the_cause(tmp_path):
    folder = toy.tiny(tmp_path / "bert", "bert")
    (folder / "tokenizer.json").write_text("{")
    with pytest.raises(ExperimentError, match=r"The tokenizer of .* could not be loaded") as refusal:
        load(str(folder), AutoModel)
    assert "safetensors" not in str(refusal.value)
