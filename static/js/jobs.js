// Keeps each templates/jobs/progress.html on the page current, and reloads the page when its job ends.
import { get, post } from "./api.js";

async function follow(box) {
  const job = await get(box.dataset.job).catch(() => null);
  if (job && !["queued", "running"].includes(job.state)) return location.reload();
  if (job) {
    const bar = box.querySelector("progress");
    if (job.total) Object.assign(bar, { max: job.total, value: job.done });
    box.querySelector("[role=status]").textContent = job.no_worker
      ? "No worker is running. The job will start as soon as one is: run “toponymist worker”."
      : job.message || (job.state === "queued" ? "Waiting for its turn…" : "Starting…");
  }
  setTimeout(() => follow(box), 500);
}

for (const box of document.querySelectorAll("[data-job]")) {
  const button = box.querySelector("button");
  button?.addEventListener("click", () => post(`${box.dataset.job}${button.value}/`).finally(() => location.reload()));
  if (box.querySelector("progress")) follow(box);
}
