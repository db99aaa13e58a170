// The map that templates/map.html makes: tiles where they can be had, over country outlines that always can.
import { el } from "./dom.js";

const OUTLINES = new URL("../vendor/world-atlas/countries-50m.json", import.meta.url);
const tiles = JSON.parse(document.getElementById("tiles").textContent);
// Sources whose licences ask for a credit with a link, by the prefix of their places' ids.
const SOURCES = {
  osm: { name: "OpenStreetMap", credit: "© OpenStreetMap contributors", url: "https://www.openstreetmap.org/copyright" },
  geonames: { name: "GeoNames", credit: "GeoNames", url: "https://www.geonames.org/" },
};
let tiled, outlined;

/** Outlines alone show nothing at street scale, so without tiles a place is framed from far enough to give bearings. */
export const closestZoom = () => (outlined && !tiled ? 7 : 16);

/** Resolves to the Leaflet map. Use `.then`: django-leaflet makes the map only after modules have run. */
export const mapReady = new Promise((resolve) => {
  window.addEventListener("map:init", ({ detail: { map } }) => {
    map.setView([20, 10], 2, { animate: false }).setMinZoom(1).setMaxZoom(18);
    if (tiles.url) {
      // Django's default policy sends no Referer, and OpenStreetMap refuses requests without one.
      const layer = L.tileLayer(tiles.url, { referrerPolicy: "strict-origin", attribution: credit(tiles.credit) });
      layer.once("tileerror", () => addOutlines(map));
      layer.once("tileload", () => (tiled = true));
      layer.addTo(map);
    } else {
      addOutlines(map);
    }
    resolve(map);
  });
});

/** The HTML that Leaflet wants for a credit, in which a source's name links to its terms. */
function credit(text) {
  const source = Object.values(SOURCES).find(({ name }) => text.includes(name));
  if (!source) return el("span", {}, text).getHTML();
  const at = text.indexOf(source.name);
  const link = el("a", { href: source.url, target: "_blank", rel: "noreferrer" }, source.name);
  return el("span", {}, text.slice(0, at), link, text.slice(at + source.name.length)).getHTML();
}

/** Credits the gazetteers that these places come from, whether or not there are tiles. Leaflet shows each once. */
export function creditPlaces(map, places) {
  const prefixes = new Set(places.map(({ id }) => id.split(":")[0]));
  for (const [prefix, source] of Object.entries(SOURCES)) {
    if (prefixes.has(prefix)) map.attributionControl.addAttribution(credit(source.credit));
  }
}

async function addOutlines(map) {
  const world = await (await fetch(OUTLINES)).json();
  map.createPane("outlines").style.zIndex = 150; // under any tiles that do arrive
  const style = { color: "#9aa7b0", weight: 1, fillColor: "#f7f5ef", fillOpacity: 1 };
  const options = { style, interactive: false, attribution: "Natural Earth", renderer: L.canvas({ pane: "outlines" }) };
  const countries = topojson.feature(world, world.objects.countries).features.filter((c) => c.id !== "010");
  const names = L.layerGroup();
  for (const { geometry, properties } of countries) {
    const polygons = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
    polygons.flat().forEach(unwrap);
    const mainland = polygons.map(([ring]) => ring).reduce((a, b) => (a.length > b.length ? a : b));
    const icon = L.divIcon({ className: "country-name", html: el("span", {}, properties.name), iconSize: [120, 16] });
    const middle = L.latLngBounds(mainland.map(([lon, lat]) => [lat, lon])).getCenter();
    L.marker(middle, { icon, interactive: false, keyboard: false, pane: "outlines", zIndexOffset: 1e5 }).addTo(names);
  }
  L.geoJSON(countries, options).addTo(map);
  const showNames = () => (map.getZoom() >= 4 ? names.addTo(map) : names.remove());
  map.on("zoomend", showNames);
  showNames();
  outlined = true;
  map.setZoom(Math.min(map.getZoom(), closestZoom()), { animate: false });
}

/** Russia and Fiji cross the antimeridian, where a flat map would draw a line around the world. */
function unwrap(ring) {
  const longitudes = ring.map(([lon]) => lon);
  if (Math.max(...longitudes) - Math.min(...longitudes) > 300) {
    for (const point of ring) if (point[0] < 0) point[0] += 360;
  }
}

/** Leaflet's bounds for [west, south, east, north]. */
export function boundsOf([west, south, east, north]) {
  return L.latLngBounds([south, west], [north, east < west ? east + 360 : east]);
}

/** A round marker with a short label. Leaflet takes a string for HTML, so names go in as nodes. */
export function dot(place, label, kind = "", size = 26) {
  const icon = L.divIcon({ className: `map-dot ${kind}`, html: el("span", {}, label), iconSize: [size, size] });
  return L.marker([place.lat, place.lon], { icon, keyboard: false }).bindTooltip(el("bdi", {}, place.name));
}
