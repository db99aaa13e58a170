import { startMarking } from "./marking.js";

startMarking({ kind: "labeling", opening: (item) => item.suggestions.map((span) => ({ ...span, suggested: true })) });
