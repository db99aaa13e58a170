"""How fast the gazetteers build and search, and how often plain search finds IDRISI-D's gold place.

    python -m benchmarks.gazetteer IDRISI [--names 1000000] [--format geonames|osm]

It works in a throwaway home. With DATABASE_URL it adds a project to that database, and times that instead of SQLite.
"""

import argparse
import math
import os
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import django

from benchmarks import idrisi

STREET_KINDS = ("Street", "Road", "Avenue")
KINDS = (*STREET_KINDS, "School", "Creek", "Park", "Baptist Church", "Hospital", "Lake", "Market")


def measured(*command):
    """Seconds on the clock and of CPU, and peak memory, of a process of its own."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds = time.perf_counter() - began
    cpu = used.ru_utime + used.ru_stime
    return f"{seconds:.0f} s ({cpu:.0f} s of CPU), peak memory {used.ru_maxrss / 1024:.0f} MB"


def made_up(count):
    """Names all over the United States. A third are very common, as Main Street is."""
    draw = random.Random(0)
    syllables = ["".join(letters) for letters in product("bdfghklmnprstvw", ("a", "e", "i", "o", "an", "er"))]
    words = ["".join(draw.choices(syllables, k=3)).title() for _ in range(200_000)]
    for number in range(count):
        is_common = number % 3 == 0
        word = words[int(len(words) ** draw.random()) - 1] if is_common else draw.choice(words)
        yield f"{word} {draw.choice(KINDS)}", draw.uniform(30, 45), draw.uniform(-110, -80)


def write_dump(path, count):
    with path.open("w") as file:
        for number, (name, lat, lon) in enumerate(made_up(count), 10**8):
            print(number, name, name, "", lat, lon, "S", "SCH", "US", *[""] * 10, sep="\t", file=file)


def write_extract(path, count):
    import osmium
    from osmium.osm.mutable import Node, Way

    with osmium.SimpleWriter(str(path)) as writer:
        for number, (name, lat, lon) in enumerate(made_up(count), 1):
            tags = {} if name.endswith(STREET_KINDS) else {"name": name, "amenity": "school"}
            writer.add_node(Node(id=2 * number, location=(lon, lat), tags=tags))
            writer.add_node(Node(id=2 * number + 1, location=(lon + 0.001, lat)))
        for number, (name, _, _) in enumerate(made_up(count), 1):
            if name.endswith(STREET_KINDS):
                writer.add_way(
                    Way(id=number, nodes=[2 * number, 2 * number + 1], tags={"name": name, "highway": "road"})
                )


def gold(clone, lang, split):
    from annotator.projects.models import Event
    from modelserver.gazetteer.osm import from_nominatim

    for name in idrisi.events(clone, lang, linked=True):
        event = Event(countries=idrisi.COUNTRIES[name])
        for tweet in idrisi.read(clone, name, split, linked=True):
            for span, record in zip(tweet.spans, tweet.places, strict=True):
                if record:
                    yield tweet.text[span.start : span.end], event, from_nominatim(record)


def accuracy(project, mentions):
    from annotator.gazetteer.search import search
    from modelserver.gazetteer.same_place import same_place

    ranks = []
    for text, event, place in mentions:
        found = search(project, text, event=event, limit=9).toponyms
        matching = [rank for rank, toponym in enumerate(found, 1) if same_place(toponym, place)]
        ranks.append((place["level"], min(matching, default=math.inf)))
    for title, left_out in [("all", ()), ("without streets and POIs", ("street", "poi"))]:
        kept = [rank for level, rank in ranks if level not in left_out]
        shares = ", ".join(f"top {top} {sum(rank <= top for rank in kept) / len(kept):.1%}" for top in (1, 9))
        yield f"{title} ({len(kept)}): {shares}"


def speed(project, queries):
    from annotator.gazetteer.search import search

    clock = []
    cpu = []
    for text, event in queries:
        clock_start = time.perf_counter()
        cpu_start = time.process_time()
        search(project, text, event=event)
        clock.append(1000 * (time.perf_counter() - clock_start))
        cpu.append(1000 * (time.process_time() - cpu_start))
    p95 = statistics.quantiles(clock, n=20)[-1]
    cpu_p95 = statistics.quantiles(cpu, n=20)[-1]
    return f"median {statistics.median(clock):.1f} ms, p95 {p95:.1f} ms ({cpu_p95:.1f} ms of CPU), {len(clock)} queries"


def main(home, args):
    os.environ |= {
        "TOPONYMIST_HOME": str(home),
        "TOPONYMIST_NOMINATIM": "",
        "DJANGO_SETTINGS_MODULE": "annotator.settings",
    }
    os.environ["TOPONYMIST_CACHE"] = os.environ["TOPONYMIST_FILES"] = ""
    print("Build:", measured("-c", "from annotator.gazetteer.offline import offline_index; offline_index()"))
    django.setup()
    from annotator.gazetteer.search import adopt
    from annotator.projects.commands import prepare_database
    from annotator.projects.models import Event, Project

    prepare_database()
    project = Project.objects.create(slug=f"gazetteer-{secrets.token_hex(4)}")
    dev = {lang: list(gold(args.idrisi, lang, "dev")) for lang in ("en", "ar")}
    for lang, mentions in dev.items():
        print(f"Offline alone, {lang} dev:", "; ".join(accuracy(project, mentions)))
    train = [*gold(args.idrisi, "en", "train"), *gold(args.idrisi, "ar", "train")]
    adopt(project, [place for _, _, place in train])
    for lang, mentions in dev.items():
        print(f"With train's links adopted, {lang} dev:", "; ".join(accuracy(project, mentions)))
    # Each name once, or the quick and common ones would hide the slow.
    queries = {text: event for text, event, _ in dev["en"] + dev["ar"]}.items()
    print("Search, dev names:", speed(project, queries))
    if not args.names:
        return
    if args.format == "geonames":
        path = home / "US.txt"
        write_dump(path, args.names)
    else:
        path = home / "us.osm.pbf"
        write_extract(path, args.names)
    print(f"Load {args.names:,} names:", measured("-m", "annotator", "load_gazetteer", project.slug, path))
    print("Search after it, dev names:", speed(project, queries))
    names = [name for name, _, _ in made_up(500)]
    event = Event(countries=["US"], bbox=[-98, 30, -94, 33])
    typed = {
        "as they are": names,
        "mistyped": [name[:2] + name[3:] for name in names],
        "with a state": [f"{name}, TX" for name in names],
    }
    for how, texts in typed.items():
        print(f"Search after it, loaded names {how}:", speed(project, [(text, event) for text in texts]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("idrisi", type=Path, help="a clone of IDRISI")
    parser.add_argument("--names", type=int, default=1_000_000, help="how many made-up names to load")
    parser.add_argument("--format", choices=["geonames", "osm"], default="geonames")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), parser.parse_args())
