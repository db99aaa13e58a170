// The search box over the list of places.
import { get, projectApi } from "./api.js";
import { byId, el } from "./dom.js";

const TYPING_PAUSE_MS = 150;
export const NOTHING_FOUND = gettext("Nothing found. Try another spelling, or click the map to pin the place.");

export function showNotes(...notes) {
  byId("search-note").replaceChildren(...notes.map((note) => el("div", {}, note)));
}

export class Search {
  /** `onResults(words, toponyms)` gets the results of the latest search only. */
  constructor(onResults) {
    this.onResults = onResults;
    this.box = byId("query");
    // Typing searches only our own gazetteers: outside services forbid autocomplete.
    this.box.addEventListener("input", () => {
      this.cancel();
      this.typing = setTimeout(() => this.run(false), TYPING_PAUSE_MS);
    });
    this.box.addEventListener("keydown", (event) => {
      if (!["Escape", "ArrowDown"].includes(event.key)) return;
      event.preventDefault(); // Escape would empty the box.
      this.box.blur();
    });
    byId("search").addEventListener("submit", async (event) => {
      event.preventDefault();
      const results = await this.run(true);
      if (results?.length) this.box.blur();
    });
  }

  reset(words, eventName) {
    this.cancel();
    this.box.value = words;
    this.eventName = eventName;
  }

  cancel() {
    clearTimeout(this.typing);
    this.running = null;
    this.showBusy(false);
  }

  showBusy(isBusy) {
    byId("candidates").setAttribute("aria-busy", isBusy);
    byId("searching").hidden = !isBusy;
  }

  async run(online) {
    this.cancel();
    const words = this.box.value.trim();
    if (!words || !this.eventName) return null;
    const query = new URLSearchParams({ q: words, event: this.eventName, online: Number(online) });
    const running = get(`${projectApi}gazetteer/?${query}`).catch((error) => ({ notices: [error.message] }));
    this.running = running;
    this.showBusy(true);
    const { results, notices } = await running;
    if (this.running !== running) return null;
    this.cancel();
    if (results) this.onResults(words, results);
    showNotes(...notices, ...(results?.length === 0 ? [NOTHING_FOUND] : []));
    return results;
  }
}
