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

/** Whether the focused control has its own use for the key. */
function isTaken(name, target, root) {
  if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return true;
  if (name === "Enter") return target.matches("a, button, summary");
  if (name === " ") return target.matches("button, summary, input");
  if (name.startsWith("Arrow")) return target.matches("input, #map");
  return name === "Escape" && root !== document.body;
}

/** Binds actions within the page, or within one dialog while it is open. `actions()` gives those that apply now. */
export function bindKeys(root, actions) {
  function actionFor(name, event) {
    // The event that closes a dialog is still the dialog's, and must not act on the page behind it too.
    const scope = event.target.closest("dialog") ?? document.querySelector("dialog[open]") ?? document.body;
    if (event.defaultPrevented || scope !== root) return null;
    const table = actions();
    return Object.hasOwn(table, name) ? table[name] : null;
  }

  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt together.
    const isShortcut = (event.metaKey || event.ctrlKey !== event.altKey) && !/^[z[\]{}]$/.test(name);
    const action = actionFor(name, event);
    if (!action || isShortcut || isTaken(name, event.target, root)) return;
    event.preventDefault();
    // A held key may move the cursor, and nothing else.
    if (!event.repeat || /^(Arrow|[[\]{}])/.test(name)) action(event);
  });

  root.addEventListener("click", (event) => {
    const name = event.target.closest("[data-key]")?.dataset.key;
    if (name) actionFor(name, event)?.(event);
    // A clicked radio button or checkbox would take the arrow keys. One reached with Tab keeps them.
    if (event.target.matches("[type=radio], [type=checkbox]") && !event.target.matches(":focus-visible")) {
      event.target.blur();
    }
  });
  // A clicked control must not keep the focus, or Enter would press it again instead of submitting.
  root.addEventListener("mousedown", (event) => {
    if (event.target.closest("button, summary")) event.preventDefault();
    if (event.target !== document.activeElement) document.activeElement.blur();
  });
}

// Wherever the focus is, a held Enter acts once: it must not answer item after item.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !event.repeat) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
