import { byId, el } from "./dom.js";
import { creditPlaces, mapReady } from "./map.js";

const places = JSON.parse(byId("places").textContent);

function popup(place) {
  const posts = new URL(byId("all-posts").href);
  posts.searchParams.set("toponym", place.id);
  const count = `${place.count.toLocaleString("en")} mention${place.count === 1 ? "" : "s"}`;
  return el("div", {}, el("strong", {}, el("bdi", {}, place.name)), ` (${place.level})`, el("br"), el("a", { href: posts }, count));
}

mapReady.then((map) => {
  creditPlaces(map, places);
  const style = { renderer: L.canvas(), color: "#fff", weight: 1, fillColor: "#0072b2", fillOpacity: 0.7 };
  // The most mentioned come first, so that smaller circles lie on top.
  const circles = places.map((place) => {
    const radius = 5 + 17 * Math.sqrt(place.count / Math.max(places[0].count, 20));
    return L.circleMarker([place.lat, place.lon], { ...style, radius }).bindPopup(() => popup(place));
  });
  map.fitBounds(L.featureGroup(circles).addTo(map).getBounds(), { maxZoom: 9, padding: [30, 30], animate: false });
  for (const button of document.querySelectorAll("[data-place]")) {
    button.addEventListener("click", () => {
      const circle = circles[button.dataset.place];
      map.setView(circle.getLatLng(), Math.max(map.getZoom(), 5), { animate: false });
      circle.openPopup();
    });
  }
});
