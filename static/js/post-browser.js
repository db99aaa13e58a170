// The server searches a limited number of posts a request. This goes on until a page's worth has been found.
import { byId } from "./dom.js";

const [list, more, status] = ["found", "more", "searching"].map(byId);
let searching = false;

async function fill() {
  if (searching) return;
  searching = true;
  const wanted = Number(list.dataset.pageSize) * (Math.floor(list.children.length / list.dataset.pageSize) + 1);
  status.textContent = "Searching further…";
  try {
    while (!more.hidden && list.children.length < wanted) {
      const text = await (await fetch(more.href)).text();
      // Without its head, whose style has another request's nonce.
      const page = new DOMParser().parseFromString(text.slice(text.indexOf("<body")), "text/html");
      list.append(...page.getElementById("found").children);
      const next = page.getElementById("more");
      Object.assign(more, { hidden: next.hidden, href: next.getAttribute("href") });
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
if (!more.hidden && list.children.length < list.dataset.pageSize) fill();
