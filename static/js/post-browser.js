// The server searches a limited number of posts a request. This goes on until a page's worth has been found.
import { byId } from "./dom.js";

const list = byId("found");
const more = byId("more");
const status = byId("searching");
const pageSize = Number(list.dataset.pageSize);
let searching = false;

async function appendNextResults() {
  const response = await fetch(more.href);
  const html = await response.text();
  // The head is left out, as its style has another request's nonce.
  const page = new DOMParser().parseFromString(html.slice(html.indexOf("<body")), "text/html");
  list.append(...page.getElementById("found").children);
  const next = page.getElementById("more");
  more.hidden = next.hidden;
  more.href = next.getAttribute("href");
}

async function fill() {
  if (searching) return;
  searching = true;
  const fullPages = Math.floor(list.children.length / pageSize);
  const wanted = (fullPages + 1) * pageSize;
  status.textContent = "Searching further…";
  try {
    while (!more.hidden && list.children.length < wanted) {
      await appendNextResults();
    }
    status.textContent = "";
  } catch {
    status.textContent = "The search was cut off. Try again.";
  }
  searching = false;
  byId("none-found").hidden = !more.hidden || list.children.length > 0;
}

more.addEventListener("click", (event) => {
  event.preventDefault();
  fill();
});
if (!more.hidden && list.children.length < pageSize) fill();
