// Says what the server has and what it has not: of the item on the screen, and of all the person's work.
import { byId } from "./dom.js";

const bench = byId("bench");

/** A draft that was made before the stored answer last changed must not hide that answer. */
export function draftApplies({ item, draft }) {
  return Boolean(draft) && (item.state !== "answered" || draft.version === item.version);
}

export function showStatus(queue) {
  showSaving(queue);
  showTrouble(queue);
  if (queue.current) showItem(queue.current, queue.isSending(queue.current.item.id));
}

function showSaving({ outbox, current, store }) {
  const elsewhere = store.drafts().filter(({ id, revises }) => revises && id !== current?.item.id);
  byId("unsubmitted").hidden = !elsewhere.length;
  byId("unsubmitted").textContent = interpolate(gettext("Changes not submitted: %s"), [elsewhere.length]);

  let text = "";
  if (outbox.length) text = gettext("Saving…");
  else if (elsewhere.length) text = "";
  else if (current?.draft) text = gettext("Not submitted yet");
  else if (bench.dataset.saved > 0) text = gettext("All saved");
  setText(byId("saved"), text);
}

function showTrouble({ outbox, failure }) {
  byId("trouble").hidden = !failure;
  if (!failure) return;
  const signedOut = [401, 403].includes(failure.status);
  const cause = signedOut
    ? gettext("You are signed out, or no longer have this role.")
    : gettext("The server cannot be reached. Trying again…");
  const unsaved = interpolate(gettext("Answers not saved yet: %s. They are kept in this browser."), [outbox.length]);
  setText(byId("trouble").firstElementChild, outbox.length ? `${unsaved} ${cause}` : cause);
  byId("sign-in").hidden = !signedOut;
}

function showItem(entry, isSending) {
  const { item, draft } = entry;
  const hasChanges = item.state === "answered" && Boolean(draft);
  bench.toggleAttribute("data-locked", !item.can_change);
  byId("revisit").hidden = item.state === "open";
  byId("revisit").classList.toggle("warning", hasChanges);
  setText(byId("revisit").firstElementChild, describe(entry, isSending));
  byId("discard").hidden = !hasChanges;
  byId("restore").hidden = !hasChanges || draftApplies(entry);
  for (const button of bench.querySelectorAll(".actions button:not(#back)")) button.disabled = !item.can_change;
  byId("skip-item").disabled ||= item.state === "answered";
}

function describe(entry, isSending) {
  const { item, draft } = entry;
  if (item.state === "open") return "";
  if (item.state === "skipped") {
    return item.can_change ? gettext("You skipped this. Submit to answer it after all.") : gettext("You skipped this.");
  }
  if (!item.can_change) return gettext("This is your saved answer. It can no longer be changed.");
  if (draftApplies(entry)) return gettext("Your changes are not saved. Submit them, or discard them.");
  if (draft) return gettext("This is your saved answer. You also made another, which is not saved.");
  if (isSending) return gettext("This answer has not reached the server yet.");
  return gettext("This is your saved answer. You can change it and submit again.");
}

/** A screen reader reads a status out each time that it is written, changed or not. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
