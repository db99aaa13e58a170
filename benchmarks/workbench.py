"""The labelling and linking pages, in Chromium against a real server.

    python -m benchmarks.workbench IDRISI_CLONE

Labelling: the time from Enter to the frame that shows the next post, and the JavaScript that the page loads.
Linking: how many decisions one annotator makes for all of IDRISI-D's mentions. She ticks just those namesakes whose
gold place is the same, so a decision never covers two places.
"""

import argparse
import json
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import idrisi
from modelserver.text.masking import mask
from tests.browser import chromium, submit
from tests.installation import Installation

# A message posted from an animation frame is delivered once that frame has been painted.
STOPWATCH = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const channel = new MessageChannel();
  channel.port1.onmessage = () => waits.push(performance.now() - pressed);
  const painted = () => requestAnimationFrame(() => channel.port2.postMessage(0));
  new MutationObserver(painted).observe(document.getElementById("bench"), { attributeFilter: ["data-item"] });
}"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter(({ name }) => new URL(name).pathname.endsWith(".js"))
  .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0)"""


def open_page(site, browser, slug, path):
    page = browser.new_context(viewport={"width": 1366, "height": 800}).new_page()
    page.goto(site.json("add_member", slug, "ann", "--role", "annotator")["sign_in_url"])
    items = []
    page.on("response", lambda reply: "next" in reply.url and reply.status == 200 and items.append(reply))
    page.goto(f"{site.url}/p/{slug}/{path}/")
    page.wait_for_selector("#bench[data-state=working]")
    return page, items


def labelling(site, browser, clone, lang, posts):
    site.run("create_project", f"label-{lang}", "--types", "idrisi")
    files = [idrisi.path(clone, event, "train") for event in idrisi.events(clone, lang)]
    site.run("import_posts", f"label-{lang}", *files)
    page, _ = open_page(site, browser, f"label-{lang}", "label")
    script_bytes = page.evaluate(SCRIPT_BYTES)
    page.evaluate(STOPWATCH)
    for _ in range(posts):
        page.wait_for_timeout(500)  # faster than anyone reads, and slower than a double press
        page.keyboard.press("Enter")
    page.wait_for_selector(f'#bench[data-saved="{posts}"]')
    waits = page.evaluate("waits")
    return {
        "posts": len(waits),
        "key_to_next_post_ms": {
            "median": round(statistics.median(waits), 1),
            "p95": round(sorted(waits)[-len(waits) // 20], 1),
        },
        "javascript_kb": round(script_bytes / 1000, 1),
    }


def linking(site, browser, clone, lang):
    slug, gold, file = f"link-{lang}", {}, site.home / f"{lang}.jsonl"
    with file.open("w") as out:
        for event in idrisi.events(clone, lang, linked=True):
            for tweet in [t for split in ("train", "dev") for t in idrisi.read(clone, event, split, linked=True)]:
                for span, place in zip(tweet.spans, tweet.places, strict=True):
                    gold[event, mask(tweet.text), span.start] = place and (place.get("osm_type"), place.get("osm_id"))
                mentions = [
                    {"start_offset": start, "end_offset": end, "type": code} for start, end, code in tweet.spans
                ]
                print(
                    json.dumps({"id": tweet.id, "text": tweet.text, "event": event, "location_mentions": mentions}),
                    file=out,
                )
    site.run("create_project", slug, "--types", "idrisi")
    site.run("import_posts", slug, file, "--labels", "gold", "--copies", "all")
    page, replies = open_page(site, browser, slug, "link")
    counts = Counter()
    while page.locator("#bench").get_attribute("data-state") == "working":
        reply = replies[-1].json()
        item = reply.get("next", reply)  # A submit brings the next item with it.
        event, ticked = item["post"]["event"], 0
        place = gold[event, item["post"]["text"], item["mention"]["start"]]
        for other in item["same_name"]:
            same = gold[event, other["before"] + other["text"] + other["after"], len(other["before"])] == place
            ticked += same
            if same != other["ticked"]:
                page.locator(f"[name=also][value='{other['id']}']").set_checked(same)
                counts["ticked_by_hand" if same else "unticked"] += 1
        if not item["preselect"]:
            page.keyboard.press("0")
        submit(page)
        counts.update({"decisions": 1, "mentions": 1 + ticked} if item["aided"] else {"control_mentions": 1})
    page.close()
    return {**counts, "mentions_a_decision": round(counts["mentions"] / counts["decisions"], 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--only", choices=["labelling", "linking"])
    parser.add_argument("--posts", type=int, default=100, help="how many to time in each language")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        site = Installation(home)
        with site.serve("--no-demo", "--no-worker"):
            for lang in ("en", "ar"):
                if options.only != "linking":
                    print(lang, json.dumps(labelling(site, browser, options.clone, lang, options.posts)), flush=True)
                if options.only != "labelling":
                    print(lang, json.dumps(linking(site, browser, options.clone, lang)), flush=True)


if __name__ == "__main__":
    main()
