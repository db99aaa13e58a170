// While a job works out a large project's figures: shows the first ones when they come, and offers newer ones.
import { byId, el } from "./dom.js";

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 10_000;
const WAIT_GROWTH = 1.3;

const note = byId("as-of");

async function isStillRefreshing() {
  try {
    const response = await fetch(location.href);
    const html = await response.text();
    return !html || html.includes('data-refreshing="');
  } catch {
    return true;
  }
}

async function check(wait) {
  if (await isStillRefreshing()) {
    const nextWait = Math.min(WAIT_GROWTH * wait, LONGEST_WAIT_MS);
    setTimeout(() => check(nextWait), wait);
  } else if (note.dataset.refreshing === "none") {
    // The page has no figures yet, so reloading interrupts nobody.
    location.reload();
  } else {
    note.lastElementChild.replaceChildren(el("a", { href: "" }, "Show the newer figures"));
  }
}

setTimeout(() => check(FIRST_WAIT_MS), FIRST_WAIT_MS);
