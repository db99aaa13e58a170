import { byId } from "./dom.js";
import { boundsOf, mapReady } from "./map.js";

mapReady.then((map) => {
  const field = byId("id_bbox");
  const area = L.rectangle([[0, 0], [0, 0]], { weight: 2, fillOpacity: 0.08, interactive: false });

  function draw() {
    const box = field.value.split(",").map(Number.parseFloat);
    if (box.length === 4 && box.every(Number.isFinite)) map.fitBounds(area.setBounds(boundsOf(box)).addTo(map).getBounds());
    else area.remove();
  }

  byId("use-view").addEventListener("click", () => {
    const view = map.getBounds().pad(-0.05);
    const [from, to] = [view.getSouthWest().wrap(), view.getNorthEast().wrap()];
    const [west, east] = view.getEast() - view.getWest() >= 360 ? [-180, 180] : [from.lng, to.lng];
    field.value = [west, from.lat, east, to.lat].map((degrees) => degrees.toFixed(3)).join(", ");
    draw();
  });
  field.addEventListener("change", draw);
  draw();
});
