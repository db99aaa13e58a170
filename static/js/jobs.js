// Keeps each templates/jobs/progress.html on the page current, and reloads the page when its job ends.
import { get, post } from "./api.js";

const POLL_MS = 500;

function statusText(job) {
  if (job.no_worker) return "No worker is running. The job will start as soon as one is: run “toponymist worker”.";
  if (job.message) return job.message;
  return job.state === "queued" ? "Waiting for its turn…" : "Starting…";
}

function showProgress(box, job) {
  if (job.total) {
    const bar = box.querySelector("progress");
    bar.max = job.total;
    bar.value = job.done;
  }
  box.querySelector("[role=status]").textContent = statusText(job);
}

async function follow(box) {
  const job = await get(box.dataset.job).catch(() => null);
  if (job && !["queued", "running"].includes(job.state)) {
    location.reload();
    return;
  }
  if (job) showProgress(box, job);
  setTimeout(() => follow(box), POLL_MS);
}

for (const box of document.querySelectorAll("[data-job]")) {
  // The button's value is "cancel" or "retry".
  const button = box.querySelector("button");
  button?.addEventListener("click", () => {
    post(`${box.dataset.job}${button.value}/`).finally(() => location.reload());
  });
  if (box.querySelector("progress")) follow(box);
}
