import { byId, el } from "./dom.js";
import { creditPlaces, mapReady } from "./map.js";

// A circle's area grows with its mentions. The largest is drawn smaller while it has few of them.
const MIN_RADIUS = 5;
const MAX_RADIUS = 22;
const FULL_SIZE_MENTIONS = 20;

const places = JSON.parse(byId("places").textContent);

function popup(place) {
  const posts = new URL(byId("all-posts").href);
  posts.searchParams.set("toponym", place.id);
  const count = `${place.count.toLocaleString("en")} mention${place.count === 1 ? "" : "s"}`;
  const name = el("strong", {}, el("bdi", {}, place.name));
  const link = el("a", { href: posts }, count);
  return el("div", {}, name, ` (${place.level})`, el("br"), link);
}

mapReady.then((map) => {
  creditPlaces(map, places);
  const style = { renderer: L.canvas(), color: "#fff", weight: 1, fillColor: "#0072b2", fillOpacity: 0.7 };
  // The most mentioned come first, so that smaller circles lie on top.
  const circles = places.map((place) => {
    const share = place.count / Math.max(places[0].count, FULL_SIZE_MENTIONS);
    const radius = MIN_RADIUS + (MAX_RADIUS - MIN_RADIUS) * Math.sqrt(share);
    return L.circleMarker([place.lat, place.lon], { ...style, radius }).bindPopup(() => popup(place));
  });
  const layer = L.featureGroup(circles).addTo(map);
  map.fitBounds(layer.getBounds(), { maxZoom: 9, padding: [30, 30], animate: false });
  for (const button of document.querySelectorAll("[data-place]")) {
    button.addEventListener("click", () => {
      const circle = circles[button.dataset.place];
      map.setView(circle.getLatLng(), Math.max(map.getZoom(), 5), { animate: false });
      circle.openPopup();
    });
  }
});
