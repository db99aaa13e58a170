// The part of the labelling and review pages that they share: an editor on the queue's current post.
import { get, projectApi } from "./api.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { ask, Workbench } from "./workbench.js";

/** `opening(item)` gives the spans to start from. */
export function startMarking({ kind, opening, show = () => {}, keys = {} }) {
  let flag = "";
  const editor = new Editor(byId("bench"), { onChange: changed, likelyType });
  const workbench = new Workbench({
    kind,
    prefetch: true,
    show(item, answer) {
      editor.load(item.post, answer?.spans ?? opening(item));
      setFlag(answer?.flag ?? "");
      show(item);
    },
    async read() {
      const spans = await editor.result();
      return spans && { spans, flag };
    },
    toBody: (answer) => ({
      spans: answer.spans.map(({ start, end, type }) => ({ start, end, type })),
      flag: answer.flag ?? "",
    }),
    note: () => flag,
    keys: () => ({ ...editor.keys, ...keys, ...(byId("flag") && { f: editFlag }) }),
  });

  function changed() {
    workbench.changed({ spans: editor.spans, flag });
  }

  async function likelyType(text) {
    const { aided, post } = workbench.item;
    if (!aided) return null;
    const query = new URLSearchParams({ text, event: post.event });
    const reply = await get(`${projectApi}likely-type/?${query}`).catch(() => null);
    return reply?.type ?? null;
  }

  function setFlag(note) {
    flag = note;
    byId("flag")?.setAttribute("aria-pressed", Boolean(note));
  }

  async function editFlag() {
    const note = await ask("flagging", flag);
    if (note === null) return;
    setFlag(note);
    changed();
  }

  workbench.start();
  return editor;
}
