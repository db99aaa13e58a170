// What this browser holds and the server does not: drafts, and submissions that are on their way.

export class LocalStore {
  constructor(prefix) {
    this.prefix = prefix;
  }

  /** `{ answer, version, guidelines, revises }`, or null. `revises` says that it changes a stored answer. */
  draft(id) {
    const draft = JSON.parse(localStorage.getItem(`${this.prefix}draft:${id}`));
    // Earlier releases kept the bare answer.
    return draft && !draft.answer ? { answer: draft, version: 0 } : draft;
  }

  /** A draft of null removes it. */
  setDraft(id, draft) {
    const key = `${this.prefix}draft:${id}`;
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  }

  /** Each with its item's `id`. */
  drafts() {
    const ids = this.keys("draft:").map((key) => Number(key.split(":").at(-1)));
    return ids.map((id) => ({ ...this.draft(id), id }));
  }

  /** Oldest first. Each is `{ key, id, method, path, body, answer, tab, at }`. */
  submissions() {
    const stored = this.keys("answer:").map((key) => ({ at: 0, ...JSON.parse(localStorage.getItem(key)), key }));
    return stored.sort((a, b) => a.at - b.at);
  }

  keepSubmission(submission) {
    submission.key ??= `${this.prefix}answer:${submission.id}:${submission.at}`;
    localStorage.setItem(submission.key, JSON.stringify(submission));
  }

  removeSubmission(submission) {
    localStorage.removeItem(submission.key);
  }

  keys(kind) {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + kind));
  }
}
