// One table of actions for keys and for buttons: a button with data-key does what that key does.

/** By its Latin name, whatever the layout: an Arabic keyboard has other letters on the same keys. */
function nameOf({ key, code, shiftKey }) {
  if (["[", "]", "{", "}", "/"].includes(key) && !code.startsWith("Key")) return key;
  if (/^Digit\d$/.test(code)) return code.at(-1);
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (/^Key.$/.test(code)) return code.at(-1).toLowerCase();
  const brackets = shiftKey ? { BracketLeft: "{", BracketRight: "}" } : { BracketLeft: "[", BracketRight: "]" };
  return { ...brackets, Slash: "/" }[code] ?? key;
}

/** Binds actions within the page, or within one dialog while it is open. */
export function bindKeys(root, actions, enabled = () => true) {
  // The event that closes a dialog is still the dialog's, and must not act on the page behind it too.
  const inScope = (event) =>
    !event.defaultPrevented && (event.target.closest("dialog") ?? document.querySelector("dialog[open]") ?? document.body) === root;

  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const { target } = event;
    const typing = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
    const itsOwn =
      (name === "Enter" && target.matches("a, button, summary")) ||
      (name === " " && target.matches("button, summary, input")) ||
      (name.startsWith("Arrow") && target.matches("input, #map")) ||
      (name === "Escape" && root !== document.body);
    // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt together.
    const shortcut = (event.metaKey || event.ctrlKey !== event.altKey) && !/^[z[\]{}]$/.test(name);
    if (!inScope(event) || typing || itsOwn || shortcut || !Object.hasOwn(actions, name) || !enabled(name)) return;
    event.preventDefault();
    // A held key may move the cursor, but must not answer item after item.
    if (!event.repeat || /^(Arrow|[[\]{}])/.test(name)) actions[name](event);
  });

  root.addEventListener("click", (event) => {
    const name = event.target.closest("[data-key]")?.dataset.key;
    if (name && inScope(event) && enabled(name)) actions[name]?.(event);
  });
  // A clicked control must not keep the focus, or Enter would press it again instead of submitting.
  root.addEventListener("mousedown", (event) => {
    if (event.target.closest("button, summary")) event.preventDefault();
    if (!event.target.closest("input, textarea, select")) document.activeElement.blur();
  });
}
