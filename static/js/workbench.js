// What the labelling, review and linking pages share: the queue, its messages, and skip and back.
import { byId, el } from "./dom.js";
import { bindKeys } from "./keys.js";
import { Queue } from "./queue.js";

const bench = byId("bench");

export function say(...message) {
  byId("message").hidden = !message.length;
  byId("message").firstElementChild.replaceChildren(...message);
}

/** Resolves to the note written in one of the page's small dialogs, or to null if it was cancelled. */
export function ask(id, note = "") {
  const dialog = byId(id);
  const field = dialog.querySelector("[name=note]");
  field.value = note;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = ({ returnValue }) => (returnValue === "note" ? field.value.trim() : returnValue || null);
    dialog.addEventListener("close", () => resolve(answer(dialog)), { once: true });
  });
}

function saving(count, error) {
  byId("saved").textContent = count ? gettext("Saving…") : bench.dataset.saved > 0 ? gettext("All saved") : "";
  byId("trouble").hidden = !error;
  if (!error) return;
  const cause = [401, 403].includes(error.status)
    ? gettext("You are signed out, or no longer have this role. Sign in again in another tab.")
    : gettext("The server cannot be reached. Trying again…");
  const unsaved = interpolate(gettext("Answers not saved yet: %s. They are kept in this browser."), [count]);
  byId("trouble").textContent = count ? `${unsaved} ${cause}` : cause;
}

export function startWorkbench({ kind, query, ahead = true, show, keys, saved = () => {} }) {
  const queue = new Queue(
    { kind, query, ahead, store: bench.dataset.store },
    {
      show(entry) {
        bench.dataset.state = "working";
        bench.dataset.item = entry.item.id;
        byId("event").textContent = entry.item.post.event;
        byId("revisit").hidden = !entry.answered;
        byId("new-guidelines").hidden &&= entry.item.guidelines <= Number(bench.dataset.guidelines);
        byId("back").disabled = queue.position === 0;
        show(entry);
      },
      waiting: () => (bench.dataset.state = "waiting"),
      empty(reason) {
        bench.dataset.state = "empty";
        byId("reason").textContent = reason;
        byId("back-from-empty").hidden = queue.position === 0;
        bench.dispatchEvent(new CustomEvent("empty", { detail: reason }));
      },
      saving,
      saved(reply) {
        bench.dataset.saved = Number(bench.dataset.saved) + 1;
        byId("count").textContent = queue.entries.filter((entry) => entry.answered).length;
        if (reply) saved(reply);
      },
      refused(error, entry) {
        const words = entry ? [el("q", { dir: "auto" }, entry.item.post.text), " "] : [];
        say(el("strong", {}, gettext("Not saved:")), " ", ...words, error.message);
      },
    },
  );
  const actions = {
    ...keys,
    b: () => queue.back(),
    g: () => (byId("guidelines").open = !byId("guidelines").open),
    async s() {
      const reason = await ask("skip");
      if (reason !== null) queue.skip(reason);
    },
  };
  bindKeys(document.body, actions, (key) => queue.current || key === "b");
  byId("again").addEventListener("click", () => queue.sync());
  byId("message").querySelector("button").addEventListener("click", () => say());
  queue.sync();
  return queue;
}
