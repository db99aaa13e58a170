// Shows only the settings that the chosen system uses, each with that system's default.
const form = document.querySelector("form.experiment");

function show() {
  for (const field of form.querySelectorAll("[data-defaults]")) {
    const usual = JSON.parse(field.dataset.defaults)[form.elements.model.value];
    const input = field.querySelector("input");
    field.hidden = input.disabled = usual === undefined;
    if (input.type === "number") input.placeholder = usual ?? "";
  }
}

form.elements.model.addEventListener("change", show);
show();
