import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "static/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: {
      globals: { ...globals.browser, L: "readonly", topojson: "readonly", gettext: "readonly", interpolate: "readonly" },
    },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // Users' text must stay text: build nodes with `el`, and give Leaflet nodes, never strings.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
