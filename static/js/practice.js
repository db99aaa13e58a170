import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { bindKeys } from "./keys.js";

const editor = new Editor(byId("bench"));
editor.load(JSON.parse(byId("post").textContent), []);
bindKeys(document.body, () => ({
  ...editor.keys,
  async Enter() {
    const spans = await editor.result();
    if (!spans) return;
    byId("answer").elements.spans.value = JSON.stringify(spans);
    byId("answer").submit();
  },
}));
