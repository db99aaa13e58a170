// What stands around a mention: things to read, its namesakes, and the judgements of earlier phases.
import { get } from "./api.js";
import { byId, el } from "./dom.js";
import { addressOf, letter } from "./link-choices.js";
import { direction, typeName } from "./post-view.js";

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

export function showNamesakes({ same_name, mention }) {
  byId("namesakes-count").textContent = same_name.length || "";
  byId("no-namesakes").hidden = same_name.length > 0;
  byId("tick-all").hidden = same_name.length === 0;
  // A variant may be another place (Kuwait City for Kuwait), so it starts unticked, and first, where it is seen.
  const rows = same_name.toSorted((a, b) => a.exact - b.exact).map((other) => {
    const mark = el("mark", { "data-type": other.type }, other.text, other.type !== mention.type && el("small", {}, typeName(other.type)));
    const box = el("input", { type: "checkbox", name: "also", value: other.id, checked: other.exact });
    const [before, after] = [other.before, other.after].map((words) => el("span", {}, el("span", {}, words)));
    return el("label", { dir: direction(other), title: other.before + other.text + other.after }, box, before, mark, after);
  });
  byId("namesakes").replaceChildren(...rows);
  byId("namesakes").scrollTop = 0;
}

export function showJudgements({ judgements, why, distance_km }, view, onCorrection) {
  byId("earlier").hidden = !why && !judgements.length;
  const apart = distance_km > 0 ? interpolate(gettext("Their places are %s km apart."), [distance_km.toLocaleString("en", { maximumSignificantDigits: 3 })]) : "";
  byId("why").textContent = `${why} ${apart}`;
  const rows = judgements.map(({ phase, toponym, confidence, keyword, comment, correction }, index) => {
    const spans = correction?.spans.map((span) => `${view.slice(span)} (${typeName(span.type)})`).join(" + ");
    const verdict = correction ? spans || gettext("Drop the mention") : (toponym?.name ?? gettext("No place found"));
    const details = [
      interpolate(gettext("Phase %s"), [phase]),
      confidence && interpolate(gettext("confidence %s"), [confidence]),
      keyword && interpolate(gettext("searched “%s”"), [keyword]),
    ];
    return el(
      "div",
      { class: "row" },
      el("span", { class: "badge warning" }, letter(index)),
      el("bdi", { class: "name" }, verdict),
      toponym && el("bdi", { class: "small" }, addressOf(toponym)),
      el("span", { class: "muted small" }, details.filter(Boolean).join(" · ")),
      [correction?.reason, comment].map((note) => note && el("q", { class: "small", dir: "auto" }, note)),
      correction && el("button", { class: "small", onclick: () => onCorrection(correction) }, gettext("Use this correction")),
    );
  });
  byId("judgements").replaceChildren(...rows);
}
