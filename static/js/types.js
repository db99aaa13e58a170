// The project's types, which an admin can change while a page is open.
import { byId } from "./dom.js";

const colours = new CSSStyleSheet();
document.adoptedStyleSheets.push(colours);

/** Each has a `code`, a `name`, a `key` and, in `merged`, the codes of the types that were merged into it. */
export let types = JSON.parse(byId("types").textContent);

export function replaceTypes(newTypes) {
  types = newTypes;
  const rules = types.map(({ code, colour }) => `[data-type="${code}"] { --type: ${colour}; }`);
  colours.replaceSync(rules.join("\n"));
}

export const isType = (code) => types.some((type) => type.code === code);
export const typeName = (code) => types.find((type) => type.code === code)?.name ?? gettext("Choose a type");

/** A copy of a value in which every span of a merged type has the remaining type. */
export function withCurrentTypes(value) {
  const current = (code) => (isType(code) ? code : (types.find(({ merged }) => merged?.includes(code))?.code ?? code));
  return JSON.parse(JSON.stringify(value), (name, part) => (name === "type" ? current(part) : part));
}
