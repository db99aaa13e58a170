"""How fast the gazetteers build and search, and how often plain search finds IDRISI-D's gold place.

    python -m benchmarks.gazetteer IDRISI [--names 1000000] [--format geonames|osm]

It works in a throwaway home. With DATABASE_URL it adds a project to that database, and times that instead of SQLite.
"""

import argparse
import os
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import django

from benchmarks import idrisi

KINDS = ("Street", "Road", "Avenue", "School", "Creek", "Park", "Baptist Church", "Hospital", "Lake", "Market")


def measured(*command):
    """Seconds on the clock and of CPU, and peak memory, of a process of its own."""
    began, process = time.perf_counter(), subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    return f"{seconds:.0f} s ({cpu:.0f} s of CPU), peak memory {used.ru_maxrss / 1024:.0f} MB"


def made_up(count):
    """Names all over the United States. A third are very common, as Main Street is."""
    draw, syllables = random.Random(0), [c + v for c in "bdfghklmnprstvw" for v in ("a", "e", "i", "o", "an", "er")]
    words = ["".join(draw.choices(syllables, k=3)).title() for _ in range(200_000)]
    for number in range(count):
        word = words[int(len(words) ** draw.random()) - 1] if number % 3 == 0 else draw.choice(words)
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
            tags = {} if name.endswith(KINDS[:3]) else {"name": name, "amenity": "school"}
            writer.add_node(Node(id=2 * number, location=(lon, lat), tags=tags))
            writer.add_node(Node(id=2 * number + 1, location=(lon + 0.001, lat)))
        for number, (name, _, _) in enumerate(made_up(count), 1):
            if name.endswith(KINDS[:3]):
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
        ranks.append((place["level"], next((n for n, it in enumerate(found, 1) if same_place(it, place)), 99)))
    for title, left_out in [("all", ()), ("without streets and POIs", ("street", "poi"))]:
        kept = [rank for level, rank in ranks if level not in left_out]
        shares = ", ".join(f"top {top} {sum(rank <= top for rank in kept) / len(kept):.1%}" for top in (1, 9))
        yield f"{title} ({len(kept)}): {shares}"


def speed(project, queries):
    from annotator.gazetteer.search import search

    clock, cpu = [], []
    for text, event in queries:
        began = time.perf_counter(), time.process_time()
        search(project, text, event=event)
        clock.append(1000 * (time.perf_counter() - began[0]))
        cpu.append(1000 * (time.process_time() - began[1]))
    p95, cpu_p95 = (statistics.quantiles(times, n=20)[-1] for times in (clock, cpu))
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
    adopt(project, (place for lang in dev for _, _, place in gold(args.idrisi, lang, "train")))
    for lang, mentions in dev.items():
        print(f"With train's links adopted, {lang} dev:", "; ".join(accuracy(project, mentions)))
    # Each name once, or the quick and common ones would hide the slow.
    queries = {text: event for mentions in dev.values() for text, event, _ in mentions}.items()
    print("Search, dev names:", speed(project, queries))
    if not args.names:
        return
    path, write = {"geonames": (home / "US.txt", write_dump), "osm": (home / "us.osm.pbf", write_extract)}[args.format]
    write(path, args.names)
    print(f"Load {args.names:,} names:", measured("-m", "annotator", "load_gazetteer", project.slug, path))
    print("Search after it, dev names:", speed(project, queries))
    names, event = [name for name, _, _ in made_up(500)], Event(countries=["US"], bbox=[-98, 30, -94, 33])
    typed = {"as they are": names, "mistyped": [name[:2] + name[3:] for name in names]}
    for how, texts in (typed | {"with a state": [f"{name}, TX" for name in names]}).items():
        print(f"Search after it, loaded names {how}:", speed(project, [(text, event) for text in texts]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("idrisi", type=Path, help="a clone of IDRISI")
    parser.add_argument("--names", type=int, default=1_000_000, help="how many made-up names to load")
    parser.add_argument("--format", choices=["geonames", "osm"], default="geonames")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), parser.parse_args())
