// On a worker's workbench: keeps the progress bar true, and moves on to the study's next step.
import { get } from "./api.js";
import { byId } from "./dom.js";

const [bench, progress] = [byId("bench"), byId("progress")];

// Asked for rather than counted, as skips and changed answers are saved too.
async function showProgress() {
  const { done } = await get(progress.dataset.url);
  progress.querySelector("progress").value = progress.querySelector("b").textContent = done;
  byId("passed")?.remove();
}

new MutationObserver(() => showProgress().catch(() => {})).observe(bench, { attributeFilter: ["data-saved"] });
bench.addEventListener("empty", () => location.replace(location.pathname));
