"""How many gold mentions masking damages, how many planted contacts it misses, and how fast it is.

python -m benchmarks.masking IDRISI --descriptions FILE.jsonl --bio FILE.bio

The corpora's own contact details were mostly removed, so made-up ones are planted: between two
words of each post, and right before and after each house address.
"""

import argparse
import json
import random
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import idrisi
from modelserver.text import masking
from modelserver.text.spans import Span

Post = tuple[str, list[Span]]
Mask = Callable[[str], str]
# Each # is a random digit, and NAME a random name.
US_PHONES = ["7##-5##-####", "(7##) 5##-####", "7##.5##.####", "7##5######", "+1 7## 5## ####", "7##•5##•####"]
PHONES = [
    *US_PHONES,
    "9#########",
    "9#### #####",
    "+91 9#### #####",
    "0484-2######",
    "03 ######",
    "7#.######",
    "7#.###.###",
    "7#/######",
    "+961 7# ### ###",
    "9### ####",
    "9#00 ##00",
    "05########",
    "06 ## ## ## ##",
    "03##-#######",
]
ACCOUNTS = [
    "@NAME",
    "@\u200eNAME",
    "NAME@gmail.com",
    "NAME @redcross.org",
    "NAME[AT]gmail[DOT]com",
    "t.me/s/NAME",
    "instagram.com/stories/NAME",
    "https://twitter.com/NAME/status/1",
    "https://gofund.me/NAME",
]
HOUSE_ADDRESS = re.compile(r"\d[\d-]* \w")


def from_idrisi(clone: Path, split: str) -> Iterator[Post]:
    for lang in ("en", "ar"):
        for event in idrisi.events(clone, lang):
            for tweet in idrisi.read(clone, event, split):
                yield tweet.text, tweet.spans


def from_jsonl(path: Path) -> Iterator[Post]:
    for line in path.read_bytes().splitlines():
        row = json.loads(line)
        mentions = row["location_mentions"]
        spans = [Span(mention["start_offset"], mention["end_offset"], mention["type"]) for mention in mentions]
        yield row["text"], spans


def from_bio(path: Path) -> Iterator[Post]:
    for block in path.read_text().strip().split("\n\n"):
        text = ""
        spans: list[Span] = []
        for line in block.strip().splitlines():
            columns = line.split()
            tag = columns[-1]
            start = len(text)
            if tag.startswith("I-") and spans:
                start = spans.pop().start
            text += columns[0] + " "
            if tag != "O":
                spans.append(Span(start, len(text) - 1, tag[2:]))
        yield text, spans


def made_up(form: str, generator: random.Random) -> tuple[str, str]:
    """A contact, and the part of it that must not be left."""
    if "NAME" in form:
        name = "".join(generator.choices("bcdfgjkqvxz", k=8))
        return form.replace("NAME", name), name
    number = re.sub("#", lambda _: generator.choice("123456789"), form)
    return number, number


def is_missed(mask: Mask, before: str, contact: str, secret: str, after: str) -> bool:
    start = len(before) + 1 + contact.index(secret)
    left = mask(f"{before} {contact} {after}")[start : start + len(secret)]
    return bool(re.search("[1-9a-z]", left))


def measure(mask: Mask, posts: list[Post]) -> str:
    generator = random.Random(0)
    began = time.process_time()
    masked = [mask(text) for text, _ in posts]
    microseconds = (time.process_time() - began) / len(posts) * 1e6
    mentions = damaged = missed = houses = houses_damaged = beside_damaged = 0
    for (text, spans), hidden in zip(posts, masked, strict=True):
        words = text.split(" ")
        cut = generator.randint(0, len(words))
        contact, secret = made_up(generator.choice(PHONES + ACCOUNTS), generator)
        missed += is_missed(mask, " ".join(words[:cut]), contact, secret, " ".join(words[cut:]))
        for start, end, _ in spans:
            mention = text[start:end]
            mentions += 1
            damaged += hidden[start:end] != mention
            if HOUSE_ADDRESS.match(mention):
                houses += 1
                houses_damaged += hidden[start:end] != mention
                phone, _ = made_up(generator.choice(US_PHONES), generator)  # The addresses are in Texas.
                beside_damaged += mention not in mask(f"{text[:start]}{phone} {mention} {phone}{text[end:]}")
    return (
        f"{damaged} of {mentions:,} | {houses_damaged} of {houses} | {beside_damaged} of {houses} "
        f"| {missed} of {len(posts):,} | {microseconds:.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("idrisi", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--descriptions", type=Path, help="posts with gold mentions, as JSONL")
    parser.add_argument("--bio", type=Path, help="posts with gold mentions, as BIO")
    args = parser.parse_args()
    corpora = {f"IDRISI-R {args.split}": list(from_idrisi(args.idrisi, args.split))}
    for path, read in ((args.descriptions, from_jsonl), (args.bio, from_bio)):
        if path:
            corpora[path.name] = list(read(path))
    print("Corpus | Mentions damaged | House addresses | Between two phones | Planted, missed | µs a post")
    for name, posts in corpora.items():
        print(f"{name} | {measure(masking.mask, posts)}")


if __name__ == "__main__":
    main()
