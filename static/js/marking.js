// The part of the labelling and review pages that they share: an editor on the queue's current post.
import { get, projectApi } from "./api.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { ask, startWorkbench } from "./workbench.js";

/** `opening(item)` gives the spans to start from. */
export function startMarking({ kind, opening, show = () => {}, keys = {} }) {
  let flag;
  const keepDraft = () => queue.keepDraft({ spans: editor.spans, flag });
  const editor = new Editor(byId("bench"), { onChange: keepDraft, likelyType });

  async function likelyType(text) {
    const { aided, post } = queue.current.item;
    if (!aided) return null;
    const query = new URLSearchParams({ text, event: post.event });
    return (await get(`${projectApi}likely-type/?${query}`).catch(() => null))?.type ?? null;
  }

  function setFlag(note) {
    flag = note;
    byId("flag")?.setAttribute("aria-pressed", Boolean(note));
  }

  const queue = startWorkbench({
    kind,
    show({ item, draft }) {
      editor.load(item.post, draft?.spans ?? opening(item));
      setFlag(draft?.flag ?? "");
      show(item);
    },
    keys: {
      ...editor.keys,
      ...keys,
      async f() {
        if (!byId("flag")) return;
        setFlag((await ask("flagging", flag)) ?? flag);
        keepDraft();
      },
      async Enter() {
        const entry = queue.current;
        const spans = await editor.result();
        if (spans && entry === queue.current) queue.submit({ spans, flag });
      },
    },
  });
  return { editor, queue };
}
