import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { bindKeys } from "./keys.js";

const dialog = byId("correction");
const reason = byId("correction-reason");
const editor = new Editor(dialog);
let corrected;

async function finish() {
  const spans = await editor.result();
  reason.required = spans?.length === 0;
  if (!spans || !reason.reportValidity()) return;
  corrected = { spans, reason: reason.value };
  dialog.close();
}

bindKeys(dialog, { ...editor.keys, Enter: finish });
reason.addEventListener("keydown", (event) => event.key === "Enter" && finish());

/** Resolves to what should take the mention's place, or to null. It starts from `proposed`, if given. */
export function correct({ post, mention, other_mentions }, proposed) {
  corrected = null;
  reason.value = proposed?.reason ?? "";
  reason.required = false;
  dialog.showModal();
  editor.load(post, proposed?.spans ?? [mention], other_mentions);
  editor.select(editor.spans[0]);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(corrected), { once: true }));
}
