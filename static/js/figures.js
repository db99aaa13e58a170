// While a job works out a large project's figures: shows the first ones when they come, and offers newer ones.
import { byId, el } from "./dom.js";

const note = byId("as-of");

async function check(wait) {
  const text = await fetch(location.href).then((response) => response.text(), () => null);
  if (!text || text.includes('data-refreshing="')) setTimeout(check, wait, Math.min(1.3 * wait, 10_000));
  else if (note.dataset.refreshing === "none") location.reload();
  else note.lastElementChild.replaceChildren(el("a", { href: "" }, "Show the newer figures"));
}

setTimeout(check, 1000, 1000);
