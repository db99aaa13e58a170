// Marking spans by mouse, touch and keyboard. Serves labelling, review and the correction of a mention.
import { el } from "./dom.js";
import { overlaps, PostView, tag, typeName, types } from "./post-view.js";

const union = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

export class Editor {
  /** `root` holds what templates/workbench/editor.html and types.html make. */
  constructor(root, { onChange = () => {}, likelyType = async () => null } = {}) {
    Object.assign(this, { root, onChange, likelyType });
    this.view = new PostView(root.querySelector(".editor"));
    this.listenToPointer(this.view.text);
    this.keys = {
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
    Object.assign(this, { spans: spans.map((span) => ({ ...span })), locked, past: [], guesses: [], anchor: null });
    this.select(null);
  }

  get selected() {
    const { start, end } = this.selection ?? {};
    return this.spans.find((span) => span.start === start && span.end === end);
  }

  /** The spans to submit, or null, with the fault pointed out, if one still needs a type. */
  async result() {
    await Promise.all(this.guesses);
    const untyped = this.spans.find((span) => !types.some(({ code }) => code === span.type));
    if (!untyped) return this.spans.map(({ start, end, type }) => ({ start, end, type }));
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
    this.spans = this.past.pop() ?? this.spans;
    this.select(null);
    this.onChange();
  }

  /** Without a type, it takes one that the person chose for these words or this place, or else the likeliest. */
  mark({ start, end }, type) {
    const span = { start, end };
    if (this.locked.some((other) => overlaps(other, span))) return this.select(null);
    const text = this.view.slice(span);
    const model = this.spans.find((other) => overlaps(other, span) || this.view.slice(other) === text);
    Object.assign(span, { type: type ?? model?.type ?? null, chosen: Boolean(type || model?.chosen) });
    this.change([...this.spans.filter((other) => !overlaps(other, span)), span], span);
    if (!span.chosen) this.guesses.push(this.guess(span, text));
  }

  async guess(span, text) {
    span.type = (await this.likelyType(text)) ?? span.type;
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

  nudge(border, by) {
    if (!this.selected) return;
    const span = { ...this.selection };
    do span[border] = this.view.step(span[border], by);
    while (/\s/.test(this.view.chars[border === "start" ? span.start : span.end - 1] ?? ""));
    if (span.start >= 0 && span.start < span.end && span.end <= this.view.chars.length) this.mark(span);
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
    const found = [];
    for (const [from] of tokens) {
      const span = { start: from, end: from + end - start, type, chosen: true };
      const yields = (other) => other.suggested && other.type !== type && other.start === from && other.end === span.end;
      const free = [...this.spans, ...this.locked, ...found].every((other) => !overlaps(other, span) || yields(other));
      if (free && this.view.slice(span).toLowerCase() === words && tokens.some((t) => t[1] === span.end)) found.push(span);
    }
    return found;
  }

  listenToPointer(text) {
    let first, last;
    const at = (event) => this.view.stretchAt(event.clientX, event.clientY, event.altKey);
    text.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      last = at(event);
      first = last && event.shiftKey && this.selection ? this.selection : last;
      if (last) text.setPointerCapture(event.pointerId);
      else this.select(null);
    });
    text.addEventListener("pointermove", (event) => {
      const here = first && at(event);
      if (here && here.start !== last.start) this.highlight(union(first, (last = here)));
    });
    text.addEventListener("pointerup", (event) => {
      if (first) this.release(union(first, last), first.start === last.start && !event.altKey);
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
    if (existing) this.select(existing);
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
    if (!selected) this.highlight(this.selection);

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
