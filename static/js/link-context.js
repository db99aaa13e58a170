// What stands around a mention: things to read, its namesakes, and the judgements of earlier phases.
import { get } from "./api.js";
import { byId, el } from "./dom.js";
import { addressOf, letter } from "./link-choices.js";
import { direction } from "./post-view.js";
import { typeName } from "./types.js";

export function showReading({ id, event, reading }) {
  const outward = (href, text) => el("a", { href, target: "_blank", rel: "noreferrer", class: "button small" }, el("bdi", {}, text), "↗");
  const related = (title, query) => el("button", { class: "small", onclick: () => showRelated(id, title, query) }, el("bdi", {}, title));
  byId("reading").replaceChildren(
    ...(event.url ? [outward(event.url, gettext("About the event"))] : []),
    ...reading.links.map(({ url, text }) => outward(url, text.replace(/^https?:\/\//, "").split("/")[0])),
    ...(reading.thread ? [related(gettext("Thread"), {})] : []),
    ...reading.hashtags.map((hashtag) => related(hashtag, { hashtag })),
  );
}

async function showRelated(id, title, query) {
  const posts = await get(`/api/linking/${id}/related/?${new URLSearchParams(query)}`).catch((error) => [{ text: error.message }]);
  const list = posts.length ? posts : [{ text: gettext("No other post of this event has it.") }];
  byId("related").querySelector("h2").textContent = title;
  byId("related-posts").replaceChildren(...list.map((post) => el("p", { class: "text", dir: direction(post) }, post.text)));
  byId("related").showModal();
}

export function showNamesakes({ same_name, mention }, tickedIds) {
  byId("namesakes-count").textContent = same_name.length || "";
  byId("no-namesakes").hidden = same_name.length > 0;
  byId("tick-all").hidden = same_name.length === 0;
  // Those that start unticked may be another place (Kuwait City for Kuwait), so they come first, where they are seen.
  const ordered = same_name.toSorted((a, b) => a.ticked - b.ticked);
  byId("namesakes").replaceChildren(...ordered.map((other) => namesakeRow(other, mention, tickedIds.includes(other.id))));
  byId("namesakes").scrollTop = 0;
}

function namesakeRow(other, mention, checked) {
  const box = el("input", { type: "checkbox", name: "also", value: other.id, checked });
  const otherType = other.type !== mention.type && el("small", {}, typeName(other.type));
  const mark = el("mark", { "data-type": other.type }, other.text, otherType);
  const [before, after] = [other.before, other.after].map((words) => el("span", {}, el("span", {}, words)));
  const judgements = other.judgements.map((judgement, index) => judgementRow(judgement, index));
  const why = other.why && el("span", { class: "muted small" }, other.why);
  const dispute = (why || judgements.length > 0) && el("div", { class: "dispute", dir: document.dir }, why, judgements);
  const title = other.before + other.text + other.after;
  return el("label", { dir: direction(other), title }, box, before, mark, after, dispute);
}

export function showJudgements({ judgements, why, distance_km }, onCorrection) {
  byId("earlier").hidden = !why && !judgements.length;
  const km = distance_km?.toLocaleString("en", { maximumSignificantDigits: 3 });
  const apart = distance_km > 0 ? interpolate(gettext("Their places are %s km apart."), [km]) : "";
  byId("why").textContent = `${why} ${apart}`;
  const rows = judgements.map((judgement, index) => {
    const row = judgementRow(judgement, index);
    const use = () => onCorrection(judgement.correction);
    if (judgement.correction) {
      row.append(el("button", { type: "button", class: "small", onclick: use }, gettext("Use this correction")));
    }
    return row;
  });
  byId("judgements").replaceChildren(...rows);
  byId("earlier").scrollTop = 0;
}

function judgementRow({ phase, toponym, confidence, keyword, comment, correction }, index) {
  const verdict = correction ? describeCorrection(correction) : (toponym?.name ?? gettext("No place found"));
  const details = [
    interpolate(gettext("Phase %s"), [phase]),
    confidence && interpolate(gettext("confidence %s"), [confidence]),
    keyword && interpolate(gettext("searched “%s”"), [keyword]),
  ];
  return el(
    "div",
    { class: "row judgement" },
    el("span", { class: "badge warning" }, letter(index)),
    el("bdi", { class: "name" }, verdict),
    toponym && el("bdi", { class: "small" }, addressOf(toponym)),
    el("span", { class: "muted small" }, details.filter(Boolean).join(" · ")),
    [correction?.reason, comment].map((note) => note && el("q", { class: "small", dir: "auto" }, note)),
  );
}

export function describeCorrection({ spans, words }) {
  const parts = spans.map(({ type }, index) => `${words[index]} (${typeName(type)})`);
  return parts.join(" + ") || gettext("Drop the mention");
}
