// A person's run of items: fetched ahead, answered at once, and saved behind, with nothing lost on the way.
import { projectApi, request } from "./api.js";

const RETRY_MS = 3000;
// These will fail however often they are sent. Any other failure may pass: the network, a restart, a lapsed sign-in.
const REFUSED = [400, 404, 409];

export class Queue {
  /** `on` has show(entry), empty(reason), waiting(), saving(count, error), saved(reply) and refused(error, entry). */
  constructor({ kind, store, query = "", ahead }, on) {
    Object.assign(this, { kind, query, ahead, on, prefix: `${store}:${kind}:`, entries: [], position: 0 });
    this.outbox = Object.keys(localStorage)
      .filter((key) => key.startsWith(`${this.prefix}answer:`))
      .map((key) => JSON.parse(localStorage.getItem(key)));
    window.addEventListener("online", () => this.sync());
    window.addEventListener("beforeunload", (event) => this.failing && this.outbox.length && event.preventDefault());
  }

  /** `{ item, draft, answered }`, or nothing while there is none to work on. */
  get current() {
    return this.entries[this.position];
  }

  keepDraft(draft) {
    this.current.draft = draft;
    localStorage.setItem(`${this.prefix}draft:${this.current.item.id}`, JSON.stringify(draft));
  }

  submit(body) {
    this.send({ method: "PUT", path: "", body: { ...body, seconds: (performance.now() - this.shownAt) / 1000 } });
  }

  skip(reason) {
    this.send({ method: "POST", path: "skip/", body: { reason } });
  }

  send(message) {
    const letter = { ...message, id: this.current.item.id };
    localStorage.setItem(`${this.prefix}answer:${letter.id}`, JSON.stringify(letter));
    this.outbox.push(letter);
    this.current.answered = true;
    this.goTo(this.entries.findIndex((entry) => !entry.answered));
    this.sync();
  }

  back() {
    if (this.position > 0) this.goTo(this.position - 1);
  }

  goTo(position) {
    this.position = position < 0 ? this.entries.length : position;
    this.shownAt = performance.now();
    if (this.current) this.on.show(this.current);
    else this.on.waiting();
  }

  /** One request at a time, answers first: until an answer is in, the server would offer its item again. */
  async sync() {
    if (this.syncing) return;
    this.syncing = true;
    clearTimeout(this.retry);
    try {
      do {
        while (this.outbox.length) await this.deliver(this.outbox[0]);
        this.on.saving(0, (this.failing = null));
        await this.fill();
      } while (this.outbox.length);
    } catch (error) {
      this.on.saving(this.outbox.length, (this.failing = error));
      this.retry = setTimeout(() => this.sync(), RETRY_MS);
    } finally {
      this.syncing = false;
    }
  }

  async deliver(letter) {
    const { id, method, path, body } = letter;
    const entry = this.entries.findLast(({ item }) => item.id === id);
    this.on.saving(this.outbox.length, this.failing);
    try {
      this.on.saved((await request(method, `/api/${this.kind}/${id}/${path}`, body)).data);
      localStorage.removeItem(`${this.prefix}draft:${id}`);
    } catch (error) {
      if (!REFUSED.includes(error.status)) throw error;
      this.on.refused(error, entry);
      if (entry && error.status === 400) {
        entry.answered = false;
        this.goTo(this.entries.indexOf(entry));
      }
    }
    this.outbox.shift();
    if (!this.outbox.some((other) => other.id === id)) localStorage.removeItem(`${this.prefix}answer:${id}`);
  }

  async fill() {
    const open = () => this.entries.filter((entry) => !entry.answered);
    // If a lease has lapsed, the item that we lack is the server's first, not its second.
    for (const ahead of open().length ? [1, 0] : [0, 1]) {
      if (open().length > Number(this.ahead) || this.outbox.length) return;
      const { data: item, headers } = await request("POST", `${projectApi}${this.kind}/next/?ahead=${ahead}${this.query}`);
      if (!item) {
        if (!this.current && !this.outbox.length) this.on.empty(decodeURIComponent(headers.get("No-Work-Reason")));
        return;
      }
      if ([...open().map((entry) => entry.item), ...this.outbox].some(({ id }) => id === item.id)) continue;
      this.entries.push({ item, draft: JSON.parse(localStorage.getItem(`${this.prefix}draft:${item.id}`)) });
      if (this.position === this.entries.length - 1) this.goTo(this.position);
    }
  }
}
