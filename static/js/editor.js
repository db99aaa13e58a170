// Marking spans by mouse, touch and keyboard. Serves labelling, review and the correction of a mention.
import { el } from "./dom.js";
import { overlaps, PostView, tag } from "./post-view.js";
import { isType, typeName, types, withCurrentTypes } from "./types.js";

// How long a submit waits for the likeliest type of a new mark, which is only a convenience.
const GUESS_WAIT_MS = 1500;
// A pointer that has moved farther than this was dragged, even within one word.
const DRAG_PX = 8;

const union = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

export class Editor {
  /**
   * `root` holds what templates/workbench/editor.html and types.html make.
   * With `clickNarrows`, a click on a word of the selected mark leaves only that word marked.
   */
  constructor(root, { onChange = () => {}, likelyType = async () => null, clickNarrows = false } = {}) {
    Object.assign(this, { root, onChange, likelyType, clickNarrows });
    this.view = new PostView(root.querySelector(".editor"));
    this.listenToPointer(this.view.text);
  }

  get keys() {
    return {
      ArrowLeft: (event) => this.move(this.view.text.dir === "rtl" ? 1 : -1, event.shiftKey),
      ArrowRight: (event) => this.move(this.view.text.dir === "rtl" ? -1 : 1, event.shiftKey),
      ArrowUp: () => this.jump(-1),
      ArrowDown: () => this.jump(1),
      " ": () => this.selection && !this.selected && this.mark(this.selection),
      Backspace: () => this.remove(this.selected),
      Delete: () => this.remove(this.selected),
      Escape: () => this.select(null),
      "[": () => this.nudge("start", 1),
      "{": () => this.nudge("start", -1),
      "]": () => this.nudge("end", -1),
      "}": () => this.nudge("end", 1),
      a: () => this.repeats().length && this.markRepeats(),
      z: () => this.undo(),
      ...Object.fromEntries(types.map(({ key, code }) => [key || code, () => this.setType(code)])),
    };
  }

  /** `locked` spans are shown and cannot be touched. */
  load(post, spans, locked = []) {
    this.view.load(post);
    this.spans = structuredClone(spans);
    this.guesses = new Map(); // from a span to the promise of its likeliest type
    Object.assign(this, { locked, past: [], anchor: null });
    this.select(null);
  }

  get selected() {
    const { start, end } = this.selection ?? {};
    return this.spans.find((span) => span.start === start && span.end === end);
  }

  /** The spans to submit, or null, with the fault pointed out, if one still needs a type. */
  async result() {
    const awaited = Promise.all(this.spans.map((span) => this.guesses.get(span)));
    await Promise.race([awaited, new Promise((resolve) => setTimeout(resolve, GUESS_WAIT_MS))]);
    const spans = withCurrentTypes(this.spans);
    const untyped = spans.find((span) => !isType(span.type));
    if (!untyped) return spans.map(({ start, end, type }) => ({ start, end, type }));
    this.select(untyped);
    this.root.querySelector(".selection").animate({ background: ["#fcebe8", "transparent"] }, 900);
    return null;
  }

  select(stretch) {
    this.selection = stretch && { start: stretch.start, end: stretch.end };
    this.draw();
  }

  change(spans, selection) {
    this.past.push(this.spans);
    this.spans = spans.toSorted((a, b) => a.start - b.start);
    this.anchor = null;
    this.select(selection);
    this.onChange();
  }

  undo() {
    if (!this.past.length) return;
    this.spans = this.past.pop();
    this.select(null);
    this.onChange();
  }

  /** Without a type, it takes one that a person chose for this place or these words, or else the likeliest. */
  mark({ start, end }, type) {
    const span = { start, end };
    if (this.locked.some((other) => overlaps(other, span))) return this.select(null);
    const text = this.view.slice(span);
    const covered = this.spans.filter((other) => overlaps(other, span));
    const related = [...covered, ...this.spans.filter((other) => this.view.slice(other) === text)];
    const chosen = type ?? related.find((other) => !other.guessed && !other.suggested)?.type;
    span.type = chosen ?? related[0]?.type ?? null;
    span.guessed = !chosen;
    this.put(span, covered);
  }

  /** Puts a span in the place of others. A type that was only guessed is guessed again for the new words. */
  put(span, replaced) {
    this.change([...this.spans.filter((other) => !replaced.includes(other)), span], span);
    if (span.guessed) this.guesses.set(span, this.guess(span));
  }

  async guess(span) {
    const type = await this.likelyType(this.view.slice(span), span);
    if (!type) return;
    span.type = type;
    if (!this.spans.includes(span)) return;
    this.draw();
    this.onChange();
  }

  /** Most posts have one mark, which need not be selected first. */
  setType(code) {
    const stretch = this.selection ?? (this.spans.length === 1 && this.spans[0]);
    if (stretch) this.mark(stretch, code);
  }

  remove(span) {
    if (span) this.change(this.spans.filter((other) => other !== span), span);
  }

  /** Moves one border of the selected mark by a letter. It stops at the post's ends and at other marks. */
  nudge(border, by) {
    const { selected } = this;
    if (!selected) return;
    const { start, end, type, guessed } = selected;
    const span = { start, end, type, guessed };
    const outerLetter = () => this.view.chars[border === "start" ? span.start : span.end - 1] ?? "";
    do span[border] = this.view.step(span[border], by);
    while (/\s/.test(outerLetter()));
    const fits = span.start >= 0 && span.start < span.end && span.end <= this.view.chars.length;
    const isBlocked = [...this.spans, ...this.locked].some((other) => other !== selected && overlaps(other, span));
    if (fits && !isBlocked) this.put(span, [selected]);
  }

  /** The cursor goes a token at a time and takes a span whole; with `extend` it selects from where it was. */
  move(by, extend) {
    const tokens = this.view.post.tokens.map(([start, end]) => ({ start, end }));
    const from = extend && this.anchor ? this.head : this.selection;
    const beyond = tokens.filter((token) => !from || (by > 0 ? token.start >= from.end : token.end <= from.start));
    const token = beyond.at(by > 0 ? 0 : -1);
    if (!token) return;
    this.anchor = extend ? (this.anchor ?? this.selection ?? token) : null;
    this.head = token;
    this.select(extend ? union(this.anchor, token) : (this.spans.find((span) => overlaps(span, token)) ?? token));
  }

  jump(by) {
    const beyond = this.spans.filter((span) => !this.selection || by * (span.start - this.selection.start) > 0);
    this.anchor = null;
    this.select((beyond.length ? beyond : this.spans).at(by > 0 ? 0 : -1) ?? this.selection);
  }

  markRepeats() {
    const repeats = this.repeats();
    this.change([...this.spans.filter((span) => !repeats.some((other) => overlaps(other, span))), ...repeats], this.selection);
  }

  /** Other occurrences of the selected span's words that are unmarked, or only suggested as another type. */
  repeats() {
    if (!this.selected?.type) return [];
    const { start, end, type } = this.selected;
    const { tokens } = this.view.post;
    const words = this.view.slice(this.selected).toLowerCase();
    const tokenEnds = new Set(tokens.map((token) => token[1]));
    const found = [];
    for (const [from] of tokens) {
      const span = { start: from, end: from + end - start, type };
      if (!tokenEnds.has(span.end) || this.view.slice(span).toLowerCase() !== words) continue;
      const yields = (other) => other.suggested && other.type !== type && other.start === from && other.end === span.end;
      const blocks = (other) => overlaps(other, span) && !yields(other);
      if (![this.spans, this.locked, found.slice(-1)].some((others) => others.some(blocks))) found.push(span);
    }
    return found;
  }

  listenToPointer(text) {
    let first, last, downAt;
    const at = (event) => this.view.stretchAt(event.clientX, event.clientY, event.altKey);
    text.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      last = at(event);
      downAt = event.clientX;
      first = last && event.shiftKey && this.selection ? this.selection : last;
      if (last) text.setPointerCapture(event.pointerId);
      else this.select(null);
    });
    text.addEventListener("pointermove", (event) => {
      const here = first && at(event);
      if (here && here.start !== last.start) this.highlight(union(first, (last = here)));
    });
    text.addEventListener("pointerup", (event) => {
      const isStill = Math.abs(event.clientX - downAt) <= DRAG_PX;
      if (first) this.release(union(first, last), first.start === last.start && isStill && !event.altKey);
      first = null;
    });
    text.addEventListener("pointercancel", () => {
      first = null;
      this.draw();
    });
  }

  release(stretch, isClick) {
    // Whoever clicks the sign of a hashtag means its word.
    const word = isClick && this.view.slice(stretch) === "#" && this.view.post.tokens.find(([start]) => start === stretch.end);
    if (word) stretch = { start: word[0], end: word[1] };
    const existing = isClick && this.spans.find((span) => overlaps(span, stretch));
    this.anchor = null;
    const narrows = this.clickNarrows && existing === this.selected;
    if (existing && !narrows) this.select(existing);
    else this.mark(stretch);
  }

  highlight(stretch) {
    for (const word of this.view.text.querySelectorAll("[data-token]")) {
      const piece = { start: Number(word.dataset.start), end: Number(word.dataset.end) };
      word.classList.toggle("cursor", Boolean(stretch) && overlaps(piece, stretch));
    }
  }

  draw() {
    const { selected } = this;
    const repeats = this.repeats();
    const own = this.spans.map((span) => {
      const look = `${span.suggested ? "suggested" : "own"} ${span === selected ? "selected" : ""}`;
      const remove = el("span", { class: "remove", "aria-hidden": "true", onclick: () => this.remove(span) }, "×");
      const label = tag(span, look, remove);
      label.addEventListener("click", (event) => event.target === label && this.select(span));
      return { ...span, look, tag: label };
    });
    const locked = this.locked.map((span) => ({ ...span, look: "quiet", tag: tag(span, "quiet") }));
    this.view.draw([...own, ...locked, ...repeats.map((span) => ({ ...span, look: "offered" }))]);
    if (this.selection && !selected) this.highlight(this.selection);

    const part = (name) => this.root.querySelector(name);
    const words = this.selection ? [el("bdi", {}, this.view.slice(this.selection))] : [];
    part(".selection output").replaceChildren(...words, selected ? ` · ${typeName(selected.type)}` : "");
    part(".selection .hint").hidden = Boolean(this.selection);
    part(".selection .tools").hidden = !selected;
    part('[data-key="a"]').hidden = !repeats.length;
    part('[data-key="a"] b').textContent = repeats.length;
    for (const button of this.root.querySelectorAll(".types button")) {
      button.setAttribute("aria-pressed", button.dataset.type === selected?.type);
    }
  }
}
