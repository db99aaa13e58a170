import { get, projectApi } from "./api.js";
import { byId, el } from "./dom.js";
import { Choices } from "./link-choices.js";
import { showJudgements, showNamesakes, showReading } from "./link-context.js";
import { correct } from "./link-correction.js";
import { pinAt, whenMapClicked } from "./link-pins.js";
import { PostView, tag } from "./post-view.js";
import { say, startWorkbench } from "./workbench.js";

const NOTHING_FOUND = gettext("Nothing found. Try another spelling, or click the map to pin the place.");
const form = byId("judgement");
const view = new PostView(byId("post"));
const choices = new Choices(keepDraft);
const phase = new URLSearchParams(location.search).get("phase");
const ticked = () => [...form.querySelectorAll("[name=also]:checked")].map((box) => Number(box.value));
const contexts = [...form.querySelectorAll("[data-context]")];
const mentionText = () => view.slice(queue.current.item.mention);
let keyword = "";

const queue = startWorkbench({
  kind: "linking",
  query: ["1", "2", "3"].includes(phase) ? `&phase=${phase}` : "",
  // An answer can settle the mentions that would come next, and teaches the ranking of the rest.
  ahead: false,
  show,
  saved({ left_out }) {
    if (left_out.length) say(interpolate(gettext("Saved, but for %s of the ticked mentions, which others had finished."), [left_out.length]));
  },
  keys: {
    ...choices.keys,
    ...Object.fromEntries(["q", "w", "e"].map((key, index) => [key, () => setConfidence(index + 1)])),
    "/": () => byId("query").select(),
    p: () => pinAt(null, mentionText(), offer),
    c: () => submitCorrection(),
    x: () => tickAll(ticked().length < queue.current.item.same_name.length),
    Enter: submit,
  },
});

function show({ item, draft }) {
  const { mention, post } = item;
  byId("phase").textContent = interpolate(gettext("Phase %s"), [item.phase]);
  view.load(post);
  const others = item.other_mentions.map((other) => ({ ...other, look: "quiet", tag: tag(other, "quiet") }));
  view.draw([{ ...mention, look: "own selected", tag: tag(mention, "own") }, ...others]);
  byId("post").querySelector(".selected").scrollIntoView({ block: "nearest" });
  showReading(item);
  showNamesakes(item);
  showJudgements(item, view, submitCorrection);

  form.reset();
  keyword = draft?.keyword ?? mentionText();
  byId("query").value = keyword;
  byId("search-note").textContent = item.candidates.length ? "" : NOTHING_FOUND;
  const absent = absentContexts(item);
  for (const row of contexts) {
    const name = row.dataset.context;
    form.elements[name].value = draft?.features[name] ?? (absent[name] ? "absent" : "");
  }
  if (draft) {
    form.elements.confidence.value = draft.confidence;
    form.elements.comment.value = draft.comment;
    for (const box of form.querySelectorAll("[name=also]")) box.checked = draft.also.includes(Number(box.value));
  }
  choices.load(item, draft?.toponym);
  countTicked();
}

function absentContexts({ reading, other_mentions }) {
  return {
    hashtags: !reading.hashtags.length,
    urls: !reading.links.length,
    replies: !reading.thread,
    other_lms: !other_mentions.length,
  };
}

function answer() {
  const features = contexts.map(({ dataset }) => [dataset.context, form.elements[dataset.context].value]);
  return {
    toponym: choices.chosen,
    confidence: Number(form.elements.confidence.value),
    keyword,
    comment: form.elements.comment.value,
    features: Object.fromEntries(features.filter(([, helped]) => helped)),
    also: ticked(),
  };
}

function keepDraft() {
  if (queue.current) queue.keepDraft(answer());
  countTicked();
}

function countTicked() {
  byId("group-size").textContent = ticked().length ? `× ${ticked().length + 1}` : "";
}

function tickAll(checked) {
  for (const box of form.querySelectorAll("[name=also]")) box.checked = checked;
  keepDraft();
}

function setConfidence(level) {
  form.elements.confidence.value = level;
  keepDraft();
}

function submit() {
  if (choices.chosen === undefined) {
    byId("search-note").textContent = gettext("Choose a place first, or “None of these”.");
    return;
  }
  keepDraft();
  queue.submit({ ...answer(), toponym: choices.chosen?.id ?? null });
}

async function submitCorrection(proposed) {
  const correction = await correct(queue.current.item, proposed);
  if (correction) queue.submit({ correction, comment: form.elements.comment.value });
}

/** Puts a place from the map at the head of the list, chosen. */
function offer(toponym) {
  document.activeElement.blur(); // from the map's pop-up, so that Enter submits
  choices.list([toponym, ...choices.toponyms], toponym);
  keepDraft();
}

async function search(online) {
  const entry = queue.current;
  const words = byId("query").value.trim();
  if (!entry || !words) return;
  const query = new URLSearchParams({ q: words, event: entry.item.post.event, online: Number(online) });
  const { results, notices } = await get(`${projectApi}gazetteer/?${query}`).catch((error) => ({ notices: [error.message] }));
  if (entry !== queue.current || words !== byId("query").value.trim()) return;
  const nothing = results?.length === 0 ? [NOTHING_FOUND] : [];
  byId("search-note").replaceChildren(...[...notices, ...nothing].map((notice) => el("div", {}, notice)));
  if (!results) return;
  keyword = words;
  choices.list(results);
  keepDraft();
}

// Typing searches only our own gazetteers: outside services forbid autocomplete.
let typing;
byId("query").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => search(false), 150);
});
byId("query").addEventListener("keydown", ({ key, target }) => ["Escape", "ArrowDown"].includes(key) && target.blur());
byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  clearTimeout(typing);
  await search(true);
  if (choices.toponyms.length) byId("query").blur();
});
form.addEventListener("input", keepDraft);
form.addEventListener("submit", (event) => event.preventDefault());
whenMapClicked(mentionText, offer);
