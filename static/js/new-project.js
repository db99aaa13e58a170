// The slug follows the name until someone types in it.
const { name, slug } = document.querySelector("main form").elements;
let typed = slug.value !== "";

slug.addEventListener("input", () => (typed = true));
name.addEventListener("input", () => {
  if (!typed) slug.value = (name.value.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 50);
});
