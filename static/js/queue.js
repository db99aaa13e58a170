// A person's run of items: fetched ahead, answered at once, and saved behind, with nothing lost on the way.
//
// An entry is `{ item, draft }`. The item is what the server has, or will have once the outbox is empty.
// The draft is what the person has changed and not submitted.
import { get, projectApi, request } from "./api.js";

const RETRY_MS = 3000;
// These will fail however often they are sent. Any other failure may pass: the network, a restart, a lapsed sign-in.
const REFUSED = [400, 404, 409];
// Tells this tab's submissions from those that another left in the store.
const TAB = Math.random();

const isOpen = (entry) => entry.item.state === "open";

/** What can change in an item that the person has answered. */
function fingerprint({ version, state, can_change, revision, answer, same_name }) {
  const namesakes = same_name?.map(({ id }) => id).sort();
  return JSON.stringify([version, state, can_change, revision, answer?.also?.toSorted(), namesakes]);
}

export class Queue {
  /** `on` has show(entry, unasked), waiting(), empty(reason), progress(), heard(guidelines), saved(…) and refused(…). */
  constructor({ kind, store, query, prefetch }, on) {
    Object.assign(this, { kind, store, query, prefetch, on });
    this.entries = [];
    this.current = null;
    this.outbox = store.submissions();
    this.failure = null;
    window.addEventListener("online", () => this.sync());
    window.addEventListener("beforeunload", (event) => {
      if (this.failure && this.outbox.length) event.preventDefault();
    });
  }

  entry(id) {
    return this.entries.find(({ item }) => item.id === id);
  }

  isSending(id) {
    return this.outbox.some((submission) => submission.id === id);
  }

  newEntry(item) {
    return { item, draft: this.store.draft(item.id) };
  }

  setDraft(entry, draft) {
    entry.draft = draft;
    this.store.setDraft(entry.item.id, draft);
    this.on.progress();
  }

  // Moving about

  /** `unasked` says that the person did not choose this item, and may still be acting on the last. */
  show(entry, unasked = false) {
    this.current = entry ?? null;
    this.shownAt = performance.now();
    if (entry) this.on.show(entry, unasked);
    else this.on.waiting();
  }

  showNextOpen() {
    this.show(this.entries.find(isOpen), true);
    this.sync();
  }

  forward() {
    const following = this.entries[this.entries.indexOf(this.current) + 1];
    if (following) this.revisit(following);
    else this.showNextOpen();
  }

  /** Resolves to whether there was an earlier answer. */
  async back() {
    const from = this.current;
    const position = from ? this.entries.indexOf(from) : this.entries.length;
    if (position > 0) {
      this.revisit(this.entries[position - 1]);
      return true;
    }
    const id = await this.earlierAnswer();
    if (id && this.current === from) await this.open(id);
    return Boolean(id);
  }

  /** The id of the decision that came before all those of this run, or null. */
  async earlierAnswer() {
    const [first] = this.entries;
    let before = first?.item.version > 0 && first.item.state === "answered" ? first.item.id : "";
    while (before !== null) {
      const page = await get(`${projectApi}${this.kind}/answers/?before=${before}`);
      const earlier = page.results.find(({ id, group }) => (group ?? id) === id && !this.entry(id));
      if (earlier) return earlier.id;
      before = page.before;
    }
    return null;
  }

  /** Shows any of the person's own items. */
  async open(id) {
    if (this.entry(id)) return this.revisit(this.entry(id));
    const item = await get(`/api/${this.kind}/${id}/`);
    if (!this.entry(id)) this.entries.unshift(this.newEntry(item));
    this.show(this.entry(id));
  }

  /** Shows it at once, and again if the server has something newer, as from another tab. */
  async revisit(entry) {
    this.show(entry);
    const known = entry.item;
    if (isOpen(entry) || this.isSending(known.id)) return;
    const item = await get(`/api/${this.kind}/${known.id}/`).catch(() => null);
    if (!item || entry.item !== known) return;
    if (fingerprint(item) === fingerprint(known)) return;
    entry.item = item;
    if (entry === this.current) this.show(entry, true);
  }

  // Sending

  submit(answer, body) {
    const seconds = (performance.now() - this.shownAt) / 1000;
    const { version } = this.current.item;
    this.send({ method: "PUT", path: "", body: { ...body, version, seconds }, answer }, "answered");
  }

  skip(reason) {
    this.send({ method: "POST", path: "skip/", body: { reason }, answer: null }, "skipped");
  }

  send(message, state) {
    const entry = this.current;
    const submission = { ...message, id: entry.item.id, tab: TAB, at: Date.now() };
    this.store.keepSubmission(submission);
    this.outbox.push(submission);
    entry.item = { ...entry.item, state, answer: message.answer };
    this.setDraft(entry, null);
    this.showNextOpen();
  }

  /** One request at a time, answers first: until an answer is in, the server would offer its item again. */
  async sync() {
    this.syncAgain = true;
    if (this.syncing) return;
    this.syncing = true;
    clearTimeout(this.retry);
    try {
      while (this.syncAgain) {
        this.syncAgain = false;
        while (this.outbox.length) await this.deliver(this.outbox[0]);
        await this.fill();
      }
      this.failure = null;
    } catch (error) {
      this.failure = error;
      this.retry = setTimeout(() => this.sync(), RETRY_MS);
    }
    this.syncing = false;
    this.on.progress();
  }

  async deliver(submission) {
    const { id, method, path, body } = submission;
    const needsNext = this.outbox.length === 1 && !this.entries.some(isOpen);
    const query = new URLSearchParams(needsNext ? { ...this.query, next: 1 } : {});
    let reply;
    try {
      reply = await request(method, `/api/${this.kind}/${id}/${path}?${query}`, body);
    } catch (error) {
      if (!REFUSED.includes(error.status)) throw error;
      return this.takeBack(submission, error);
    }
    this.finish(submission);
    if (reply.data) this.noteStored(submission, reply.data);
    this.on.saved(submission, reply.data);
    if (reply.data?.next) this.add(reply.data.next);
  }

  finish(submission) {
    this.failure = null;
    this.outbox.shift();
    this.store.removeSubmission(submission);
  }

  /** Whatever this tab has done to the item since is a change to the answer that is now stored. */
  noteStored(submission, { version, guidelines, also }) {
    for (const later of this.outbox) {
      if (later.id !== submission.id || later.tab !== submission.tab) continue;
      later.body.version = version;
      this.store.keepSubmission(later);
    }
    const entry = this.entry(submission.id);
    if (entry && submission.tab === TAB) {
      const answer = also && !this.isSending(submission.id) ? { ...entry.item.answer, also } : entry.item.answer;
      entry.item = { ...entry.item, version, answer };
      if (entry.draft) this.setDraft(entry, { ...entry.draft, version });
    }
    this.on.heard(guidelines);
  }

  /** A refused answer becomes a draft again, beside what the server really has. */
  async takeBack(submission, error) {
    const { id, answer, body } = submission;
    const item = await get(`/api/${this.kind}/${id}/`).catch((failure) => {
      if (failure.status === 404) return null;
      throw failure;
    });
    this.finish(submission);
    if (this.isSending(id)) return; // A later answer takes its place.

    let entry = this.entry(id);
    const shownItem = entry?.item ?? item;
    if (answer && !entry?.draft) {
      const revises = item?.state === "answered" && item.can_change;
      this.store.setDraft(id, { answer, version: body.version, guidelines: body.guidelines, revises });
    }
    if (!item) {
      this.forget(entry);
    } else {
      if (!entry) this.entries.unshift((entry = {}));
      Object.assign(entry, this.newEntry(item));
      const mayInterrupt = item.can_change && !this.current?.draft;
      if (entry === this.current || mayInterrupt) this.show(entry, true);
    }
    this.on.refused(submission, error, shownItem, Boolean(item?.can_change));
  }

  // Fetching

  async fill() {
    // If a lease has lapsed, the item that we lack is the server's first, not its second.
    for (const ahead of this.entries.some(isOpen) ? [1, 0] : [0, 1]) {
      const wanted = this.prefetch ? 2 : 1;
      if (this.entries.filter(isOpen).length >= wanted || this.outbox.length) return;
      const query = new URLSearchParams({ ...this.query, ahead });
      const { data: item, headers } = await request("POST", `${projectApi}${this.kind}/next/?${query}`);
      if (!item) {
        if (!this.current && !this.outbox.length) this.on.empty(decodeURIComponent(headers.get("No-Work-Reason")));
        return;
      }
      this.add(item);
    }
  }

  add(item) {
    const known = this.entry(item.id);
    if (this.isSending(item.id) || (known && isOpen(known))) return;
    // An answer that was withdrawn comes round again.
    let stale = known ? [known] : [];
    if (item.pilot && !this.entries.findLast((entry) => !isOpen(entry))?.item.pilot) {
      // A pilot round that has just started goes first. The posts that give way to it are offered again afterwards.
      const inHand = (entry) => entry === this.current && entry.draft;
      stale = [...stale, ...this.entries.filter((entry) => isOpen(entry) && !entry.item.pilot && !inHand(entry))];
    }
    this.entries = [...this.entries.filter((entry) => !stale.includes(entry)), this.newEntry(item)];
    if (!this.entries.includes(this.current)) this.show(this.entries.find(isOpen), true);
    this.on.heard(item.guidelines);
  }

  forget(entry) {
    this.entries = this.entries.filter((other) => other !== entry);
    if (entry && entry === this.current) this.show(this.entries.find(isOpen), true);
  }
}
