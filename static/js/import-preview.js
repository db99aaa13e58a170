// Runs the import dry again whenever a choice changes, so that the preview says what Import will do.
const form = document.getElementById("options");
const [name, top] = JSON.parse(sessionStorage.getItem("import-preview") ?? "[]");
sessionStorage.removeItem("import-preview");
if (name) {
  form.elements[name]?.focus();
  scrollTo({ top });
}

// A choice of how to read the file changes the other fields too, so the whole page comes again.
function reloadPage(field) {
  sessionStorage.setItem("import-preview", JSON.stringify([field.name, scrollY]));
  form.submit();
}

let lastRequest = 0;

async function fetchOutcome() {
  const body = new FormData(form);
  body.set("action", "outcome");
  const reply = await fetch(location.href, { method: "POST", body, redirect: "error" });
  return reply.ok ? reply.text() : null;
}

async function refreshOutcome() {
  const request = ++lastRequest;
  const outcome = document.getElementById("outcome");
  const start = document.getElementById("start");
  outcome.ariaBusy = "true";
  const html = await fetchOutcome().catch(() => null);
  if (request !== lastRequest) return;
  const topBefore = start.getBoundingClientRect().top;
  outcome.ariaBusy = "false";
  outcome.innerHTML = html ?? '<p class="notice error">The preview could not be brought up to date. Reload the page.</p>';
  start.disabled = Boolean(outcome.querySelector("[data-can-start=no]"));
  // The outcome's height has changed, which must not move the field or button that the admin is at.
  scrollBy(0, start.getBoundingClientRect().top - topBefore);
}

form.addEventListener("change", ({ target }) => {
  if (target.closest("[data-refresh]")) reloadPage(target);
  else refreshOutcome();
});
