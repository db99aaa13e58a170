import { byId, el } from "./dom.js";
import { startMarking } from "./marking.js";
import { overlaps, PostView, tag } from "./post-view.js";

const TAKE_KEYS = ["j", "k", "l"];
const same = (a, b) => a.start === b.start && a.end === b.end && a.type === b.type;
let annotations = [];

const editor = startMarking({
  kind: "review",
  opening: (item) => item.agreed,
  keys: Object.fromEntries(TAKE_KEYS.map((key, index) => [key, () => take(annotations[index])])),
  show(item) {
    annotations = item.annotations;
    byId("why").textContent = item.why;
    byId("annotations").replaceChildren();
    item.annotations.forEach((annotation, index) => addRow(item, annotation, index));
  },
});

function take(annotation) {
  if (annotation) editor.change(structuredClone(annotation.spans), null);
}

/** Every row is the same text at the same width, so the words stand under one another. */
function addRow(item, annotation, index) {
  const key = TAKE_KEYS[index];
  const name = interpolate(gettext("Annotator %s"), [index + 1]);
  const button = el("button", { class: "small", onclick: () => take(annotation) }, gettext("Take"), key && el("kbd", {}, key.toUpperCase()));
  const box = el("div");
  const flag = annotation.flag && el("p", { class: "notice warning small", dir: "auto" }, `⚑ ${annotation.flag}`);
  byId("annotations").append(el("div", { class: "annotation" }, el("div", { class: "who" }, name, button), el("div", {}, box, flag)));

  const view = new PostView(box);
  view.load(item.post);
  const look = (span) => (item.agreed.some((other) => same(span, other)) ? "quiet" : "own");
  view.draw(annotation.spans.map((span) => ({ ...span, look: look(span), tag: tag(span, look(span)) })));
  view.text.addEventListener("click", (event) => {
    const word = view.stretchAt(event.clientX, event.clientY);
    const span = word && annotation.spans.find((each) => overlaps(each, word));
    if (span) editor.mark(span, span.type);
  });
}
