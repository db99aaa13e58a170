import { byId } from "./dom.js";
import { Choices } from "./link-choices.js";
import { describeCorrection, showJudgements, showNamesakes, showReading } from "./link-context.js";
import { correct } from "./link-correction.js";
import { pinAt, whenMapClicked } from "./link-pins.js";
import { NOTHING_FOUND, Search, showNotes } from "./link-search.js";
import { mapReady } from "./map.js";
import { say } from "./notices.js";
import { PostView, tag } from "./post-view.js";
import { withCurrentTypes } from "./types.js";
import { Workbench } from "./workbench.js";

const form = byId("judgement");
const contexts = [...form.querySelectorAll("[data-context]")].map((row) => row.dataset.context);
const phase = new URLSearchParams(location.search).get("phase");
const view = new PostView(byId("post"));
const choices = new Choices(placeChosen);
const search = new Search(showResults);
// The parts of the answer that no field of the form holds.
let keyword = "";
let correction = null;

const workbench = new Workbench({
  kind: "linking",
  query: ["1", "2", "3"].includes(phase) ? { phase } : {},
  // An answer can settle the mentions that would come next, and teaches the ranking of the rest.
  prefetch: false,
  show,
  read,
  toBody,
  saved,
  note: () => form.elements.comment.value.trim(),
  keys: () => ({
    ...choices.keys,
    q: () => setConfidence(1),
    w: () => setConfidence(2),
    e: () => setConfidence(3),
    "/": () => search.box.select(),
    p: pinInTheMiddle,
    c: () => submitCorrection(correction),
    x: () => tickAll(ticked().length < workbench.item.same_name.length),
  }),
});

const mentionText = () => view.slice(workbench.item.mention);
const ticked = () => [...form.querySelectorAll("[name=also]:checked")].map((box) => Number(box.value));

function show(item, given) {
  byId("phase").textContent = interpolate(gettext("Phase %s"), [item.phase]);
  showPost(item);
  const answer = given ?? openingAnswer(item);
  showReading(item);
  showNamesakes(item, answer.also);
  showJudgements(item, submitCorrection);

  keyword = answer.keyword;
  search.reset(keyword || mentionText(), item.post.event);
  form.reset();
  for (const name of contexts) form.elements[name].value = answer.features[name] ?? "";
  form.elements.confidence.value = answer.confidence ?? 3;
  form.elements.comment.value = answer.comment;
  setCorrection(answer.correction ?? null);
  choices.load(item, correction ? undefined : answer.toponym);
  showNotes(...(choices.toponyms.length || correction ? [] : [NOTHING_FOUND]));
  showGroupSize();
}

function showPost({ post, mention, other_mentions }) {
  view.load(post);
  const others = other_mentions.map((other) => ({ ...other, look: "quiet", tag: tag(other, "quiet") }));
  view.draw([{ ...mention, look: "own selected", tag: tag(mention, "own") }, ...others]);
  const card = byId("post").parentElement;
  const mark = byId("post").querySelector(".selected");
  card.scrollTop = mark.offsetTop - card.clientHeight / 2;
}

function openingAnswer({ candidates, preselect, judgements, same_name, reading, other_mentions }) {
  const isPresent = {
    hashtags: reading.hashtags.length > 0,
    urls: reading.links.length > 0,
    replies: reading.thread,
    other_lms: other_mentions.length > 0,
  };
  const absent = Object.keys(isPresent).filter((name) => !isPresent[name]);
  return {
    // Whoever settles a dispute starts from no choice.
    toponym: preselect && !judgements.length ? candidates[0] : undefined,
    keyword: mentionText(),
    comment: "",
    features: Object.fromEntries(absent.map((name) => [name, "absent"])),
    also: same_name.filter((other) => other.ticked).map((other) => other.id),
  };
}

function shownAnswer() {
  const features = contexts.map((name) => [name, form.elements[name].value]);
  return {
    toponym: choices.chosen,
    confidence: Number(form.elements.confidence.value),
    keyword,
    comment: form.elements.comment.value.trim(),
    features: Object.fromEntries(features.filter(([, helped]) => helped)),
    also: correction ? [] : ticked(),
    correction,
  };
}

function read() {
  if (correction || choices.chosen !== undefined) return shownAnswer();
  showNotes(gettext("Choose a place first, or “None of these”."));
  byId("search").scrollIntoView({ block: "nearest" });
  return null;
}

function toBody({ toponym, confidence, keyword, comment, features, also, correction }, item) {
  const also_before = item.answer?.also ?? [];
  if (correction) {
    const { spans, reason, revision } = correction;
    return { correction: { spans, reason, revision }, comment, also_before };
  }
  const id = toponym && toponym.id;
  return { toponym: id, confidence, keyword, comment, features, also: also.toSorted(), also_before };
}

function saved(body, { left_out, kept }) {
  const notes = [];
  if (left_out.length) {
    const text = gettext("Saved, but for %s of the ticked mentions, which others had finished.");
    notes.push(interpolate(text, [left_out.length]));
  }
  if (kept.length) {
    const text = gettext("Your earlier answer stands for %s of the unticked mentions, which have moved on.");
    notes.push(interpolate(text, [kept.length]));
  }
  if (body.correction && body.also_before?.length) {
    const text = gettext("The correction is for this mention alone. Your earlier answer stands for the other %s.");
    notes.push(interpolate(text, [body.also_before.length]));
  }
  if (notes.length) say("group", [notes.join(" ")]);
}

function changed() {
  workbench.changed(shownAnswer());
  showGroupSize();
}

function showGroupSize() {
  const others = correction ? 0 : ticked().length;
  byId("group-size").textContent = others ? `× ${others + 1}` : "";
}

function placeChosen() {
  search.cancel();
  setCorrection(null);
  showNotes();
  changed();
}

function showResults(words, toponyms) {
  keyword = words;
  choices.list(toponyms);
  changed();
}

/** Puts a place from the map at the head of the list, chosen. */
function offer(toponym) {
  document.activeElement.blur(); // from the map's pop-up, so that Enter submits
  choices.list([toponym, ...choices.toponyms], toponym);
  placeChosen();
}

async function pinInTheMiddle() {
  const map = await mapReady;
  if (choices.isAimed(map)) return pinAt(map.getCenter(), mentionText(), offer);
  showNotes(gettext("Click the map where the place is, or move the map so that the place is in its middle."));
  map.getContainer().focus();
}

function tickAll(checked) {
  for (const box of form.querySelectorAll("[name=also]")) box.checked = checked;
  changed();
}

function setConfidence(level) {
  form.elements.confidence.value = level;
  changed();
}

/** While there is one, it is the answer. Choosing a place takes it away. */
function setCorrection(given) {
  correction = given;
  byId("own-correction").hidden = !correction;
  if (!correction) return;
  byId("own-correction").querySelector("bdi").textContent = describeCorrection(correction);
  byId("own-correction").querySelector("q").textContent = correction.reason;
}

async function submitCorrection(proposed) {
  const { item } = workbench;
  if (!item.can_change) return;
  const made = await correct(withCurrentTypes(item), proposed);
  if (!made || workbench.item?.id !== item.id) return;
  workbench.submit({ ...shownAnswer(), also: [], correction: { ...made, revision: item.revision } });
}

form.elements.comment.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.target.blur();
  if (event.key === "Enter" && workbench.item?.can_change) workbench.submitShown();
});
// The confidence switch belongs to the form but stands outside it, so its events do not pass through the form.
byId("bench").addEventListener("input", (event) => event.target.form === form && changed());
form.addEventListener("submit", (event) => event.preventDefault());
whenMapClicked(() => (workbench.item?.can_change ? mentionText() : null), offer);
workbench.start();
