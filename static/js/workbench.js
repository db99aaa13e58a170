// What the labelling, review and linking pages share: moving between items, and saying what is stored.
import { byId, el } from "./dom.js";
import { catchUp, shownVersion, toggleGuidelines } from "./guidelines.js";
import { bindKeys } from "./keys.js";
import { LocalStore } from "./local-store.js";
import { dismiss, dismissOlderThan, say } from "./notices.js";
import { Queue } from "./queue.js";
import { draftApplies, showStatus } from "./status.js";
import { withCurrentTypes } from "./types.js";

// A click or an Enter that comes sooner than this after a new item was meant for the one before.
const SETTLING_MS = 400;
const QUOTED_CHARACTERS = 80;
const bench = byId("bench");

/** Resolves to the note written in one of the page's small dialogs, or to null if it was cancelled. */
export function ask(id, note = "") {
  const dialog = byId(id);
  const field = dialog.querySelector("[name=note]");
  field.value = note;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const closed = () => resolve(dialog.returnValue === "note" ? field.value.trim() : null);
    dialog.addEventListener("close", closed, { once: true });
  });
}

export class Workbench {
  /**
   * `page` is what is particular to one kind of item:
   *   kind, query, prefetch  which queue, and whether to fetch the item after the current one
   *   show(item, answer)     draws an item with an answer, or with none
   *   read()                 the answer on the screen, or null if it is not complete; may be a promise
   *   toBody(answer, item)   an answer as the API takes it
   *   note()                 what the person has written on the item, which a skip must not lose
   *   keys()                 the page's own actions
   *   saved(body, reply)     optional
   */
  constructor(page) {
    this.page = page;
    const store = new LocalStore(`${bench.dataset.store}:${page.kind}:`);
    const { kind, query = {}, prefetch } = page;
    this.queue = new Queue(
      { kind, store, query, prefetch },
      {
        show: (entry, unasked) => this.show(entry, unasked),
        waiting: () => this.showState("waiting"),
        empty: (reason) => this.showEmpty(reason),
        progress: () => showStatus(this.queue),
        heard: (version) => version > shownVersion() && this.followGuidelines(shownVersion()),
        saved: (...details) => this.saved(...details),
        refused: (...details) => this.refused(...details),
      },
    );
  }

  /** The item on the screen, if any. */
  get item() {
    return this.queue.current?.item;
  }

  async start() {
    const { queue } = this;
    bindKeys(document.body, () => this.actions());
    byId("again").addEventListener("click", () => queue.sync());
    byId("discard").addEventListener("click", () => this.replaceDraft(null));
    byId("restore").addEventListener("click", () => {
      this.replaceDraft({ ...queue.current.draft, version: this.item.version });
    });
    byId("unsubmitted").addEventListener("click", () => {
      const draft = queue.store.drafts().find(({ id, revises }) => revises && id !== this.item?.id);
      if (draft) this.open(draft.id);
    });
    window.addEventListener("storage", () => showStatus(queue));

    this.tellChangesSinceUnsentWork();

    const wanted = Number(new URLSearchParams(location.search).get("answer"));
    // The server's copy is not the last word on an item while its answer is in the outbox.
    if (wanted && queue.isSending(wanted)) await queue.sync();
    if (wanted) await this.open(wanted);
    queue.sync();
  }

  actions() {
    const always = { b: () => this.back() };
    if (!this.item) return always;
    const reading = { ...always, g: () => toggleGuidelines(), n: () => this.item.state !== "open" && this.queue.forward() };
    if (!this.item.can_change) return { ...reading, Enter: () => this.queue.showNextOpen() };
    return { ...this.page.keys(), ...reading, s: () => this.skip(), Enter: (event) => this.submitShown(event) };
  }

  // What the person does

  /** The page calls this with the answer on the screen, after each change to it. */
  changed(answer) {
    const entry = this.queue.current;
    if (!entry?.item.can_change) return;
    const { item } = entry;
    const revises = item.state === "answered";
    const asSent = (value) => canonical(this.page.toBody(withCurrentTypes(value), item));
    const isStored = revises && asSent(answer) === asSent(item.answer);
    this.queue.setDraft(entry, isStored ? null : { answer, version: item.version, guidelines: shownVersion(), revises });
    this.touched = true;
  }

  replaceDraft(draft) {
    this.queue.setDraft(this.queue.current, draft);
    dismiss(this.item.id);
    this.show(this.queue.current);
  }

  async submitShown(event) {
    const secondClick = event?.detail > 1;
    if (secondClick || ("settling" in bench.dataset && !this.touched)) return;
    const showing = this.showing;
    const answer = await this.page.read();
    if (answer && showing === this.showing) this.submit(answer);
  }

  submit(answer) {
    this.queue.submit(answer, { ...this.page.toBody(answer, this.item), guidelines: shownVersion() });
  }

  async skip() {
    if (this.item.state === "answered") return;
    const { id } = this.item;
    const field = byId("skip-note");
    const limit = Number(field.dataset.limit);
    const note = Array.from(this.page.note()).slice(0, limit).join("");
    const separator = " · ";
    field.maxLength = note ? Math.max(0, limit - note.length - separator.length) : limit;
    byId("skip-with").hidden = !note;
    byId("skip-with").querySelector("q").textContent = note;
    const reason = await ask("skip");
    if (reason !== null && this.item?.id === id) this.queue.skip([note, reason].filter(Boolean).join(separator));
  }

  async back() {
    try {
      if (!(await this.queue.back())) say("back", [gettext("You have no earlier answer.")]);
    } catch {
      say("back", [gettext("Your earlier answers cannot be fetched just now.")]);
    }
  }

  async open(id) {
    try {
      await this.queue.open(id);
    } catch (error) {
      const gone = error.status === 404;
      if (gone) this.queue.store.setDraft(id, null);
      say("back", [gone ? gettext("That answer no longer exists.") : gettext("Your earlier answers cannot be fetched just now.")]);
      showStatus(this.queue);
    }
  }

  // What the person sees

  show(entry, unasked = false) {
    const { item } = entry;
    if (!item.can_change && entry.draft) this.queue.setDraft(entry, null);
    const isFirst = bench.dataset.state === "loading";
    const isAnother = bench.dataset.item !== String(item.id);
    this.showState("working");
    bench.dataset.item = item.id;
    byId("event").textContent = item.post.event;
    if (item.pilot && item.state === "open" && byId("pilot").hidden && !isFirst) {
      say("pilot", [gettext("A pilot round has started. Everyone labels its posts first, and then you compare.")]);
    }
    byId("pilot").hidden = !item.pilot;
    dismiss("back");

    this.draw();
    if (isAnother && !isFirst) {
      document.activeElement.blur();
      window.scrollTo(0, 0);
      for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close("");
    }
    this.touched = false;
    clearTimeout(this.settling);
    bench.toggleAttribute("data-settling", unasked && !isFirst);
    this.settling = setTimeout(() => bench.removeAttribute("data-settling"), SETTLING_MS);
  }

  showState(state) {
    this.showing = Symbol();
    bench.dataset.state = state;
    // A reload comes back to the answer that the person was looking at.
    const url = new URL(location);
    if (this.item?.state === "answered") url.searchParams.set("answer", this.item.id);
    else url.searchParams.delete("answer");
    if (url.href !== location.href) history.replaceState(null, "", url);
    showStatus(this.queue);
  }

  showEmpty(reason) {
    this.showState("empty");
    byId("reason").textContent = reason;
    bench.dispatchEvent(new CustomEvent("empty", { detail: reason }));
  }

  /** A type that a draft or an unsent answer uses may have been merged while the page was closed. */
  tellChangesSinceUnsentWork() {
    const { outbox, store } = this.queue;
    const unsent = [...outbox.map(({ body }) => body), ...store.drafts()];
    const oldest = Math.min(...unsent.map(({ guidelines }) => guidelines ?? Infinity));
    if (oldest >= shownVersion()) return;
    this.followGuidelines(oldest);
    for (const { id, ...draft } of store.drafts()) store.setDraft(id, { ...draft, guidelines: shownVersion() });
  }

  async followGuidelines(since) {
    const typesChanged = await catchUp(since);
    if (typesChanged && this.item) this.draw();
  }

  draw() {
    const entry = this.queue.current;
    const answer = draftApplies(entry) ? entry.draft.answer : entry.item.answer;
    this.page.show(withCurrentTypes(entry.item), withCurrentTypes(answer));
  }

  saved(submission, reply) {
    dismiss(submission.id);
    dismissOlderThan(submission.at);
    bench.dataset.saved = Number(bench.dataset.saved) + 1;
    if (reply && !submission.body.version) byId("count").textContent = Number(byId("count").textContent) + 1;
    if (reply) this.page.saved?.(submission.body, reply);
    showStatus(this.queue);
  }

  refused({ id }, error, item, canChange) {
    const characters = Array.from(item?.post.text ?? "");
    const opening = characters.slice(0, QUOTED_CHARACTERS).join("") + (characters.length > QUOTED_CHARACTERS ? "…" : "");
    const stale = gettext("You had answered this in another tab or browser, and that answer stands.");
    const parts = [
      el("strong", {}, gettext("Not saved:")),
      opening && el("q", { dir: "auto" }, opening),
      error.code === "stale" ? stale : error.message,
      canChange && this.item?.id !== id && el("button", { class: "plain", onclick: () => this.open(id) }, gettext("Show it")),
    ];
    say(id, parts.filter(Boolean).flatMap((part) => [part, " "]));
    showStatus(this.queue);
  }
}

/** JSON that does not depend on the order of an object's keys. */
function canonical(value) {
  const isObject = (part) => part && typeof part === "object" && !Array.isArray(part);
  return JSON.stringify(value, (_, part) => (isObject(part) ? Object.fromEntries(Object.entries(part).sort()) : part));
}
