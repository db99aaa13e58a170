// The numbered places to choose from, in the list and on the map.
import { byId, el } from "./dom.js";
import { boundsOf, closestZoom, creditPlaces, dot, mapReady } from "./map.js";

export const levels = JSON.parse(byId("levels").textContent);
// Half the width, in degrees, at which to show a place whose extent is unknown.
const REACH = { continent: 35, region: 12, country: 6, state: 3, county: 1, city: 0.6 };
const WORLD = [-130, -40, 150, 60];

/** From the finest part to the country, without the place's own name. */
export function addressOf({ address, level }) {
  const parts = Object.keys(levels).slice(2).reverse();
  return [...new Set(parts.filter((part) => part !== level && address[part]).map((part) => address[part]))].join(", ");
}

/** A point of interest says what it is, such as "hospital", where its gazetteer does. */
export const kindOf = (toponym) => toponym.kind || levels[toponym.level];

export class Choices {
  constructor(onChoose) {
    this.onChoose = onChoose;
    const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => [digit, () => this.pick(this.toponyms[digit - 1])]);
    this.keys = {
      ...Object.fromEntries(digits),
      0: () => this.pick(null),
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
    };
  }

  /** `chosen` is a toponym, null for "none of these", or undefined while the person has not said. */
  load(item, chosen) {
    this.item = item;
    this.isNewItem = true;
    this.judged = item.judgements.flatMap(({ toponym }) => toponym ?? []);
    const offered = [...this.judged, ...item.candidates];
    const isListed = firstFew(offered).some(({ id }) => id === chosen?.id);
    this.list(chosen && !isListed ? [chosen, ...offered] : offered, chosen);
  }

  list(toponyms, chosen) {
    this.toponyms = firstFew(toponyms);
    this.chosen = chosen && this.toponyms.find(({ id }) => id === chosen.id);
    this.draw();
  }

  pick(toponym) {
    if (toponym === undefined) return;
    this.chosen = toponym;
    this.draw();
    this.onChoose();
  }

  step(by) {
    const all = [...this.toponyms, null];
    this.pick(all[Math.max(0, all.indexOf(this.chosen) + by)]);
  }

  draw() {
    byId("candidates").replaceChildren(...this.toponyms.map((toponym, index) => this.row(toponym, index + 1)));
    byId("none").setAttribute("aria-pressed", this.chosen === null);
    byId("candidates").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    mapReady.then((map) => this.drawMap(map));
  }

  row(toponym, number) {
    const arabic = (name) => /\p{Script=Arabic}/u.test(name);
    const known = [toponym.name, ...(toponym.names ?? [])].filter((name) => arabic(name) === (this.item.post.lang === "ar"));
    const inScript = known.find((name) => this.item.post.text.includes(name)) ?? known[0];
    const people = toponym.population > 0 && interpolate(gettext("%s people"), [toponym.population.toLocaleString("en")]);
    const chosenBy = this.item.judgements.flatMap((judgement, index) =>
      judgement.toponym?.id === toponym.id ? el("span", { class: "badge warning" }, letter(index)) : [],
    );
    const names = [...new Set([inScript ?? toponym.name, toponym.name])].map((name, index) => el("bdi", { class: index ? "muted" : "name" }, name));
    return el(
      "button",
      { type: "button", class: "candidate", "data-key": number, "aria-pressed": String(toponym === this.chosen) },
      el("kbd", {}, number),
      el("span", {}, el("span", { class: "row" }, names, chosenBy), el("bdi", { class: "muted small" }, addressOf(toponym))),
      el("span", { class: "kind muted small" }, el("bdi", {}, kindOf(toponym)), people && el("span", {}, people)),
    );
  }

  drawMap(map) {
    const { chosen, item, toponyms } = this;
    const others = distinct(item.other_mentions.flatMap(({ toponym }) => toponym ?? []));
    const layers = others.map((toponym) => dot(toponym, "", "other", 14));
    const outline = (box, style) => layers.push(L.rectangle(boundsOf(box), { weight: 2, interactive: false, ...style }));
    if (item.event.bbox) outline(item.event.bbox, { color: "#a34700", dashArray: "6 6", fill: false });
    if (chosen?.bbox) outline(chosen.bbox, { color: "#0b5d7a", fillOpacity: 0.08 });
    toponyms.forEach((toponym, index) => {
      const kind = toponym === chosen ? "chosen" : this.judged.some(({ id }) => id === toponym.id) ? "judged" : "";
      const marker = dot(toponym, index + 1, kind).setZIndexOffset(toponym === chosen ? 2000 : 1000 - 100 * index);
      marker.on("click", () => {
        map.getContainer().blur(); // so that the arrow keys go on choosing places
        if (item.can_change) this.pick(toponym);
      });
      layers.push(marker);
    });
    if (this.judged.length > 1) {
      layers.push(L.polyline(this.judged.map(({ lat, lon }) => [lat, lon]), { color: "#a34700", weight: 2, interactive: false }));
    }
    this.layer?.remove();
    this.layer = L.layerGroup(layers).addTo(map);
    creditPlaces(map, [...toponyms, ...others]);
    map.closePopup().invalidateSize();
    this.frame(map, others);
  }

  /** Frames the choice, or the places to choose from, or else the event. A search that finds nothing moves nothing. */
  frame(map, others) {
    const { chosen, judged, toponyms, isNewItem } = this;
    this.isNewItem = false;
    let places = toponyms;
    if (chosen) places = [chosen];
    else if (judged.length) places = judged;
    if (!places.length && !isNewItem) return;

    const { bbox, surroundings } = this.item.event;
    let extents = places.map(extentOf);
    if (!extents.length && bbox) extents = [boundsOf(bbox)];
    if (!extents.length) extents = (others.length ? others : surroundings).map(extentOf);
    if (!extents.length) extents = [boundsOf(WORLD)];
    const bounds = extents.reduce((all, extent) => all.extend(extent));
    map.fitBounds(bounds, { animate: false, padding: [30, 30], maxZoom: closestZoom() });
    this.framedMiddle = map.getCenter();
  }

  /** Whether the map's middle is a point that the person picked, by choosing a place or by moving the map. */
  isAimed(map) {
    const drift = map.project(map.getCenter()).distanceTo(map.project(this.framedMiddle));
    return Boolean(this.chosen) || drift > 2; // pixels; zooming rounds the middle to one
  }
}

function distinct(toponyms) {
  const seen = new Set();
  return toponyms.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** One for each digit key. */
const firstFew = (toponyms) => distinct(toponyms).slice(0, 9);

export const letter = (index) => String.fromCharCode(65 + index);

function extentOf({ lat, lon, level, bbox }) {
  const reach = REACH[level] ?? 0.02;
  const aroundTheWorld = bbox && bbox[2] - bbox[0] > 300;
  return boundsOf(bbox && !aroundTheWorld ? bbox : [lon - reach, lat - reach / 2, lon + reach, lat + reach / 2]);
}
