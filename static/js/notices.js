// Messages over the top of the page. Each has a topic, and a newer one on the same topic takes its place.
import { byId, el } from "./dom.js";

const notices = new Map();

/** With `passing`, it goes once the person has saved something that they submitted after seeing it. */
export function say(topic, parts, { passing = true } = {}) {
  dismiss(topic);
  const close = el("button", { class: "small", onclick: () => dismiss(topic) }, gettext("Close"));
  const node = el("p", { class: "notice warning", role: "alert" }, el("span", {}, parts), close);
  byId("notices").append(node);
  notices.set(topic, { node, passing, at: Date.now() });
}

export function dismiss(topic) {
  notices.get(topic)?.node.remove();
  notices.delete(topic);
}

export function dismissOlderThan(time) {
  for (const [topic, { passing, at }] of notices) {
    if (passing && at < time) dismiss(topic);
  }
}
