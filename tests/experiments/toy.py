"""Made-up releases, and tiny models with random weights."""

import io
import itertools
import json
import random

from django.core.management import call_command

NAMES = {"ctc": ["Kochi", "Beira", "Port Arthur", "بيروت"], "sta": ["Kerala", "Texas", "Sofala"], "con": ["India"]}
OPENINGS = ["floods hit", "help is needed in", "roads are shut near", "سيول في"]
ENDINGS = ["today", "again !", "says @0000", "tonight https://t.co/x", "🙏"]
TYPES = [
    {"code": code, "name": name, "definition": "", "levels": [level]}
    for code, name, level in (("ctc", "City", "city"), ("sta", "State", "state"), ("con", "Country", "country"))
]
_ids = itertools.count(1)


def line(text, *mentions, event="floods"):
    """Each mention is its words, its type and perhaps its toponym."""
    return {
        "tweet_id": str(next(_ids)), "text": text, "event": event, "lang": "en",
        "location_mentions": [
            {
                "type": code, "start_offset": text.index(words), "end_offset": text.index(words) + len(words),
                "toponym": toponym[0] if toponym else None,
            }
            for words, code, *toponym in mentions
        ],
    }  # fmt: skip


def lines(count, seed, event="floods", names=NAMES):
    chance, made = random.Random(seed), []
    for number in range(count):
        code, name = chance.choice([(code, name) for code in names for name in names[code]])
        opening, ending = chance.choice(OPENINGS), f"{chance.choice(ENDINGS)} {seed}"
        made.append(line(f"{opening} {name} {ending}", (name, code), event=event))
        if number % 8 == 0:
            made[-1] = line(f"{opening} town {ending}", event=event)
    return made


def folder(path, train=None, dev=None, test=None, types=TYPES, countries=(), **about):
    splits = {"train": (train, 64), "dev": (dev, 12), "test": (test, 24)}
    rows = {split: lines(count, count) if own is None else own for split, (own, count) in splits.items()}
    events = sorted({row["event"] for own in rows.values() for row in own})
    about |= {"project": "toy", "version": path.name, "types": types}
    path.mkdir()
    (path / "manifest.json").write_text(
        json.dumps(about | {"events": [{"name": e, "countries": countries} for e in events]})
    )
    for split, own in rows.items():
        write(path / f"{split}.jsonl", own)
    return path


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def command(*arguments):
    call_command(*map(str, arguments), "--json", stdout=(said := io.StringIO()), stderr=io.StringIO())
    return json.loads(said.getvalue())


def experiment(release, model, options="", **paths):
    named = [word for name, path in paths.items() for word in (f"--{name}", path)]
    return command("experiment", release, "--model", model, *options.split(), *named)


def place(name, level="city", lat=0.0, lon=0.0, country="US", population=0, id=None, **address):
    toponym = {"id": id or f"test:{next(_ids)}", "name": name, "level": level, "lat": lat, "lon": lon}
    return toponym | {"country_code": country, "address": {level: name} | address, "population": population}


def tiny(path, family):
    """A two-layer BERT, RoBERTa or LUKE whose tokenizer knows the toy posts' words."""
    import tokenizers
    import torch
    import transformers

    texts = [*OPENINGS, *ENDINGS, *itertools.chain(*NAMES.values()), "town Paris France ( city ) : ,"]
    torch.manual_seed(0)
    if family == "bert":
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys(" ".join(texts).split())]
        tokenizer = transformers.BertTokenizer({word: n for n, word in enumerate(words)}, do_lower_case=False)
    else:
        pairs = tokenizers.ByteLevelBPETokenizer(add_prefix_space=True)
        pairs.train_from_iterator(texts, 600, 1, False, ["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
        learned = json.loads(pairs.to_str())["model"]
        parts = {"vocab": learned["vocab"], "merges": [tuple(pair) for pair in learned["merges"]]}
        entities = {"[PAD]": 0, "[UNK]": 1, "[MASK]": 2, "[MASK2]": 3, "Kochi": 4}
        tokenizer = (
            transformers.LukeTokenizer(**parts, entity_vocab=entities)
            if family == "luke"
            else transformers.RobertaTokenizer(**parts)
        )
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), hidden_size=32, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=32, max_position_embeddings=512 if family == "bert" else 514,
        **({"entity_vocab_size": 5, "entity_emb_size": 8} if family == "luke" else {}),
    )  # fmt: skip
    transformers.AutoModel.from_config(config).save_pretrained(path)
    tokenizer.save_pretrained(path)
    return path
