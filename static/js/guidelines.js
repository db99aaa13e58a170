// The guidelines panel. It follows an admin's changes, and an answer records the version that it holds.
import { get, projectApi } from "./api.js";
import { byId, el } from "./dom.js";
import { dismiss, say } from "./notices.js";
import { replaceTypes, types } from "./types.js";

const panel = byId("guidelines");
let fetching = false;

export const shownVersion = () => Number(panel.dataset.version);

export function toggleGuidelines(open = !panel.open) {
  panel.open = open;
  if (!open) return window.scrollTo(0, 0);
  panel.scrollIntoView({ block: "nearest" });
  dismiss("guidelines");
}

/** Shows the current guidelines, and says what changed after a version. Resolves to whether the types did. */
export async function catchUp(since) {
  if (fetching) return false;
  fetching = true;
  // On a failure the panel keeps its version, and the server's next reply brings us here again.
  const latest = await get(`${projectApi}guidelines/?since=${since}`).catch(() => null);
  fetching = false;
  if (!latest) return false;

  const typesChanged = JSON.stringify(latest.types) !== JSON.stringify(types);
  replaceTypes(latest.types);
  panel.dataset.version = latest.version;
  fill(byId("guidelines-text"), latest.text_html);
  for (const buttons of document.querySelectorAll(".types")) fill(buttons, latest.types_html);
  byId("new-guidelines")?.removeAttribute("hidden");

  const changes = latest.changes.map((change) => el("bdi", {}, `${change} `));
  const read = el("button", { class: "plain", onclick: () => toggleGuidelines(true) }, gettext("Read them"));
  say("guidelines", [gettext("The guidelines have changed."), " ", ...changes, read], { passing: false });
  return typesChanged;
}

/** The server renders these parts with the page's own templates, so users' text is already escaped. */
function fill(node, html) {
  node.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
}
