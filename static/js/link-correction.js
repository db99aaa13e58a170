import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { bindKeys } from "./keys.js";
import { overlaps } from "./post-view.js";

const dialog = byId("correction");
const reason = byId("correction-reason");
// A part of the mention starts with the mention's type, so that splitting it takes a click on each part.
const likelyType = async (_, span) => (overlaps(span, original) ? original.type : null);
const editor = new Editor(dialog, { likelyType, clickNarrows: true });
let original, corrected;

async function finish() {
  const spans = await editor.result();
  reason.required = spans?.length === 0;
  if (!spans || !reason.reportValidity()) return;
  const words = spans.map((span) => editor.view.slice(span));
  corrected = { spans, words, reason: reason.value.trim() };
  dialog.close();
}

bindKeys(dialog, () => ({ ...editor.keys, Enter: finish }));
reason.addEventListener("keydown", (event) => event.key === "Enter" && finish());

/** Resolves to what should take the mention's place, or to null. It starts from `proposed`, if given. */
export function correct({ post, mention, other_mentions }, proposed) {
  original = mention;
  corrected = null;
  reason.value = proposed?.reason ?? "";
  reason.required = false;
  dialog.showModal();
  editor.load(post, proposed?.spans ?? [mention], other_mentions);
  editor.select(editor.spans[0]);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(corrected), { once: true }));
}
