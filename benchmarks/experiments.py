"""Reruns the results in docs/experiments.md: `python -m benchmarks.experiments IDRISI_CLONE WORK_DIR`.

It takes about 25 minutes on one core. Results are kept in WORK_DIR, so it goes on where it was stopped.
"""

import argparse
import io
import json
import os
import shlex
import sys
import time
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command

from benchmarks import idrisi
from modelserver.experiments import tables
from modelserver.experiments.systems import TRANSFERS

# A release's events, and whether they come from IDRISI-D.
RELEASES = {
    "tag-en": (["maryland_floods_2018", "pakistan_earthquake_2019"], False),
    "tag-ar": (["beirut_explosion_2020", "hafr_albatin_floods_2019"], False),
    "link-en": (["hurricane_harvey_2017", "italy_earthquake_aug_2016", "pakistan_earthquake_2019"], True),
    "link-ar": (["beirut_explosion_2020", "dragon_storms_2020", "hafr_albatin_floods_2019"], True),
}
MINI = "sentence-transformers/all-MiniLM-L6-v2"
MULTI = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DISTIL = "distilbert/distilbert-base-uncased"
SMALL = "--batch-size 8 --hidden 128 --rate 3e-3"
CNN = f"--epochs 12 {SMALL}"
BERT = f"--epochs 6 {SMALL} --encoder-rate 2e-4"
BRIEF_BERT = f"--epochs 3 {SMALL} --encoder-rate 2e-4"
LMD = "--batch-size 16 --rate 1e-4 --tuned-layers 3"
TARGET = "--events maryland_floods_2018"
RANKERS = ["gazetteer", "hierarchy", "hierarchy-population", "svm", "default-ranker"]


def linking_commands(release: str, base: str, epochs: int) -> list[str]:
    commands = [f"{release} --model {name}" for name in RANKERS]
    bert_lmd = f"{release} --model bert-lmd --base {base} --epochs {epochs} {LMD}"
    return [*commands, bert_lmd, *(f"{command} --gazetteer-only" for command in commands)]


TABLES = {
    "Tagging, English": [
        "tag-en --model crf",
        "tag-en --model crf --clean",
        f"tag-en --model cnn-bilstm-crf {CNN}",
        f"tag-en --model cnn-bilstm-crf-mtl {CNN}",
        f"tag-en --model bert-bilstm-crf --base {DISTIL} {BERT} --tuned-layers 2",
        f"tag-en --model bert-bilstm-crf-mtl --base {MINI} {BERT}",
        "tag-en --model luke --base distilbert/distilroberta-base --epochs 4 --longest-span 3 --rate 2e-4 "
        "--tuned-layers 3",
        "tag-en --model default",
    ],
    "Tagging, Arabic": [
        "tag-ar --model crf",
        f"tag-ar --model cnn-bilstm-crf {CNN}",
        f"tag-ar --model cnn-bilstm-crf-mtl {CNN}",
        f"tag-ar --model bert-bilstm-crf --base {MULTI} {BRIEF_BERT}",
        f"tag-ar --model bert-bilstm-crf-mtl --base {MULTI} {BRIEF_BERT}",
        f"tag-ar --model luke --base {MULTI} --epochs 3 --longest-span 3 --rate 3e-4 --tuned-layers 3",
        "tag-ar --model default",
    ],
    "Transfer from Pakistan's earthquake to Maryland's floods": [
        f"tag-en --model cnn-bilstm-crf --epochs 6 {SMALL} {TARGET}{transfer}"
        for transfer in ("", *(f" --source-events pakistan_earthquake_2019 --transfer {mode}" for mode in TRANSFERS))
    ],
    "Adapting": [
        f"tag-en --model bert-bilstm-crf --base {base} {BRIEF_BERT} --tuned-layers 2 {TARGET}"
        for base in (DISTIL, "adapted")
    ],
    "Linking, English": linking_commands("link-en", MINI, epochs=3),
    "Linking, Arabic": linking_commands("link-ar", MULTI, epochs=2),
}
ADAPT = f"adapt tag-en --out adapted --base {DISTIL} --epochs 1 --batch-size 16"


def toponymist(*arguments: object) -> dict[str, Any]:
    words = [str(argument) for argument in arguments]
    print("toponymist", shlex.join(words), file=sys.stderr)
    output = io.StringIO()
    call_command(*words, "--json", stdout=output)
    return dict(json.loads(output.getvalue()))


def make_release(clone: Path, name: str) -> None:
    """IDRISI's test labels are not public, so its train and dev are pooled and split afresh, 64/16/20."""
    events, linked = RELEASES[name]
    toponymist("create_project", name, "--types", "idrisi")
    for event in events:
        where = ["--event", event, "--country", *idrisi.COUNTRIES[event]]
        labelled = [idrisi.path(clone, event, split, linked) for split in ("train", "dev")]
        toponymist("import_posts", name, *labelled, "--labels", "gold", *where)
        if name == "tag-en":  # for adapting
            toponymist("import_posts", name, idrisi.path(clone, event, "test_unlabeled"), *where)
    toponymist("release", name, "1.0", "--out", name)


def result_of(command: str) -> dict[str, Any]:
    file = Path("results.json")
    kept = json.loads(file.read_bytes()) if file.exists() else {}
    if command not in kept:
        started = time.process_time()
        kept[command] = toponymist(*command.split()) | {"cpu_seconds": round(time.process_time() - started)}
        file.write_text(json.dumps(kept))
    return dict(kept[command])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=lambda path: Path(path).resolve())
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the commands that hold this")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    os.chdir(given.work)
    os.environ |= {"DJANGO_SETTINGS_MODULE": "annotator.settings", "TOPONYMIST_HOME": str(Path("home").resolve())}
    django.setup()
    from annotator.experiments.reports import markdown_table

    for name in RELEASES:
        if not Path(name).exists():
            make_release(given.clone, name)
    for title, commands in TABLES.items():
        chosen = [command for command in commands if given.only in command]
        if any("--base adapted" in command for command in chosen):
            print(f"toponymist {ADAPT}: {result_of(ADAPT)}\n")
        if results := [result_of(f"experiment {command}") for command in chosen]:
            print(f"### {title}\n\n{tables.scope(results[0])}\n")
            for table in tables.tables(tables.labelled(results))[:-1]:
                print(f"{table.title}:\n\n{markdown_table(table)}\n")
            print("```sh")
            for command, result in zip(chosen, results, strict=True):
                print(f"toponymist experiment {command}  # {result['cpu_seconds']} s")
            print("```\n")


if __name__ == "__main__":
    main()
