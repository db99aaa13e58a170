// A click on the map: what is there already, or a pin for a place that no gazetteer has.
import { get, post, projectApi } from "./api.js";
import { byId, el } from "./dom.js";
import { levels } from "./link-choices.js";
import { mapReady } from "./map.js";

const form = byId("pin").querySelector("form");
let pending;

/** Asks for a name and level, pins them at the point (or the map's middle), and hands the toponym to `offer`. */
export async function pinAt(point, name, offer) {
  const { lat, lng } = (point ?? (await mapReady).getCenter()).wrap();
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
  try {
    const toponym = await post(`${projectApi}pins/`, { ...Object.fromEntries(new FormData(form)), ...position });
    byId("pin").close();
    offer(toponym);
  } catch (error) {
    form.querySelector("output").textContent = error.message;
  }
});

export function whenMapClicked(mentionText, offer) {
  mapReady.then((map) => {
    map.on("click", async ({ latlng }) => {
      const pin = el("button", { class: "small primary", onclick: () => pinAt(latlng, mentionText(), offer) }, gettext("Pin a new place here"));
      const content = el("div", { class: "nearby" }, pin);
      const popup = L.popup({ minWidth: 200 }).setLatLng(latlng).setContent(content).openOn(map);
      const query = new URLSearchParams({ lat: latlng.lat, lon: latlng.wrap().lng });
      const { results = [], notices } = await get(`${projectApi}gazetteer/reverse/?${query}`).catch((error) => ({ notices: [error.message] }));
      const button = (place) => el("button", { class: "small", onclick: () => offer(place) }, el("bdi", {}, place.name), el("span", { class: "muted" }, levels[place.level]));
      content.append(...results.slice(0, 4).map(button), ...notices.map((notice) => el("span", { class: "muted" }, notice)));
      popup.update();
    });
  });
}
