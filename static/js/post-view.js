// Draws a post with its spans. Offsets are the server's, in code points; no length is ever measured here.
import { el } from "./dom.js";
import { typeName } from "./types.js";

export const overlaps = (a, b) => a.start < b.end && b.start < a.end;
export const direction = (post) => (post.lang === "ar" ? "rtl" : "ltr");
// Tags are placed in reading order, so only the last few can be in the way.
const NEARBY_TAGS = 40;

export class PostView {
  constructor(box) {
    this.text = el("p", { class: "text" });
    // Type names float over the text, so that marking never moves a word or changes a letter's shape.
    this.tags = el("div", { class: "tags" });
    box.classList.add("post");
    box.replaceChildren(this.text, this.tags);
    this.marks = [];
    new ResizeObserver(() => this.placeTags()).observe(box);
  }

  load(post) {
    this.post = post;
    this.chars = Array.from(post.text);
    this.unbreakable = new Set(post.unbreakable);
    Object.assign(this.text, { dir: direction(post), lang: post.lang });
  }

  slice({ start, end }) {
    return this.chars.slice(start, end).join("");
  }

  /** Each span may have a `look` (class names) and a `tag` (the node that names it). */
  draw(spans) {
    const borders = [0, this.chars.length, ...this.post.tokens.flat(), ...spans.flatMap((s) => [s.start, s.end])];
    const cuts = [...new Set(borders)].sort((a, b) => a - b);
    const nodes = new DocumentFragment();
    this.marks = [];
    // Where spans overlap, the first has the character.
    const spanAt = new Array(this.chars.length);
    for (const span of spans.toReversed()) spanAt.fill(span, span.start, span.end);
    let token = 0;
    cuts.slice(1).forEach((end, index) => {
      const piece = { start: cuts[index], end };
      while (this.post.tokens[token]?.[1] <= piece.start) token += 1;
      const node = this.post.tokens[token]?.[0] <= piece.start ? this.word(piece, token) : this.slice(piece);
      const span = spanAt[piece.start];
      if (span && this.marks.at(-1)?.span !== span) {
        this.marks.push({ span, node: el("mark", { "data-type": span.type, class: span.look }) });
        nodes.append(this.marks.at(-1).node);
      }
      if (span) this.marks.at(-1).node.append(node);
      else nodes.append(node);
    });
    this.text.replaceChildren(nodes);
    this.tags.replaceChildren(...this.marks.flatMap(({ span }) => span.tag ?? []));
    this.placeTags();
  }

  word(piece, token) {
    const text = this.slice(piece);
    const kind = /^(@.|https?:|www\.)/.test(text) ? "address" : null;
    return el("span", { "data-token": token, "data-start": piece.start, "data-end": piece.end, class: kind }, text);
  }

  /** Above its span where there is room, else below it, else along from the tag in the way. */
  placeTags() {
    const frame = this.tags.getBoundingClientRect();
    const tagged = this.marks.filter(({ span, node }) => span.tag && node.getClientRects().length);
    const measured = tagged.map(({ span: { tag }, node }) => [tag, node.getClientRects()[0], tag.getBoundingClientRect()]);
    const placed = [];
    const collide = (a, b) => Math.abs(a.y - b.y) < a.height && a.x < b.x + b.width && b.x < a.x + a.width;
    const clash = (spot) => placed.slice(-NEARBY_TAGS).find((other) => collide(spot, other));
    const rtl = this.text.dir === "rtl";
    for (const [tag, words, { width, height }] of measured) {
      const x = Math.max(0, Math.min((rtl ? words.right - width : words.left) - frame.left, frame.width - width));
      const above = { x, y: words.top - frame.top - height, width, height };
      const spot = [above, { ...above, y: words.bottom - frame.top + 2 }].find((each) => !clash(each)) ?? above;
      const inTheWay = clash(spot);
      if (inTheWay) spot.x = rtl ? inTheWay.x - width - 2 : inTheWay.x + inTheWay.width + 2;
      placed.push(spot);
      tag.style.translate = `${spot.x}px ${spot.y}px`;
    }
  }

  /** The token at a point of the screen, or with `letter` the single character. */
  stretchAt(x, y, letter) {
    const word = document.elementsFromPoint(x, y).find((node) => node.dataset?.token && this.text.contains(node));
    if (!word) return null;
    const [start, end] = this.post.tokens[word.dataset.token];
    if (!letter) return { start, end };
    const range = new Range();
    for (let from = Number(word.dataset.start), unit = 0; from < Number(word.dataset.end); ) {
      const character = { start: from, end: this.step(from, 1) };
      range.setStart(word.firstChild, unit);
      range.setEnd(word.firstChild, Math.min(word.firstChild.length, (unit += this.slice(character).length)));
      const { left, right } = range.getBoundingClientRect();
      if (left <= x && x <= right) return character;
      from = character.end;
    }
    return null;
  }

  /** The next offset, forwards (1) or backwards (-1), that does not cut a character in two. */
  step(offset, by) {
    do offset += by;
    while (this.unbreakable.has(offset));
    return offset;
  }
}

export function tag(span, look = "", ...extra) {
  return el("span", { class: `tag ${look}`, "data-type": span.type }, typeName(span.type), ...extra);
}
