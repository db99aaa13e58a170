// A click on the map: what is there already, or a pin for a place that no gazetteer has.
import { get, post, projectApi } from "./api.js";
import { byId, el } from "./dom.js";
import { kindOf } from "./link-choices.js";
import { creditPlaces, mapReady } from "./map.js";

const form = byId("pin").querySelector("form");
let pending;

/** Asks for a name and level, pins them at the point, and hands the toponym to `offer`. */
export function pinAt(point, name, offer) {
  const { lat, lng } = point.wrap();
  pending = { lat, lon: lng, offer };
  form.reset();
  form.elements.name.value = name;
  form.querySelector("output").textContent = `${lat.toFixed(5)}, ${lng.toFixed(5)}`;
  byId("pin").showModal();
}

form.addEventListener("submit", async (event) => {
  if (!event.submitter.value) return;
  event.preventDefault();
  const { offer, ...position } = pending;
  // Until the server replies, a second click or Enter would make a second pin.
  event.submitter.disabled = true;
  try {
    const toponym = await post(`${projectApi}pins/`, { ...Object.fromEntries(new FormData(form)), ...position });
    if (!byId("pin").open) return;
    byId("pin").close();
    offer(toponym);
  } catch (error) {
    form.querySelector("output").textContent = error.message;
  } finally {
    event.submitter.disabled = false;
  }
});

/** `mentionText()` is null while there is no answer to change. */
export function whenMapClicked(mentionText, offer) {
  mapReady.then((map) => {
    map.on("click", ({ latlng }) => {
      if (mentionText() !== null) showNearby(map, latlng, mentionText(), offer);
    });
  });
}

async function showNearby(map, point, name, offer) {
  const button = (look, onclick, ...label) => el("button", { type: "button", class: look, onclick }, ...label);
  const pin = button("small primary", () => pinAt(point, name, offer), gettext("Pin a new place here"));
  const content = el("div", { class: "nearby" }, pin);
  const popup = L.popup({ minWidth: 200 }).setLatLng(point).setContent(content).openOn(map);

  const query = new URLSearchParams({ lat: point.lat, lon: point.wrap().lng });
  const found = await get(`${projectApi}gazetteer/reverse/?${query}`).catch((error) => ({ notices: [error.message] }));
  const places = found.results?.slice(0, 4) ?? [];
  for (const place of places) {
    const label = [el("bdi", {}, place.name), el("bdi", { class: "muted" }, kindOf(place))];
    content.append(button("small", () => offer(place), label));
  }
  content.append(...found.notices.map((notice) => el("span", { class: "muted" }, notice)));
  creditPlaces(map, places);
  popup.update();
}
