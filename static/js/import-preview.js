// Reads the file again when a choice changes how it is read, and puts the admin back where they were.
const form = document.getElementById("options");
const [name, top] = JSON.parse(sessionStorage.getItem("import-preview") ?? "[]");
sessionStorage.removeItem("import-preview");
if (name) {
  form.elements[name]?.focus();
  scrollTo({ top });
}

form.addEventListener("change", ({ target }) => {
  if (!target.closest("[data-refresh]")) return;
  sessionStorage.setItem("import-preview", JSON.stringify([target.name, scrollY]));
  form.submit();
});
