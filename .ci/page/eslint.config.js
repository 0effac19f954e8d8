import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script", globals: { ...globals.browser, htmPreact: "readonly", uPlot: "readonly" } },
    rules: {
      complexity: ["error", 18],
      eqeqeq: "error",
      "max-lines": ["error", 450],
      "max-lines-per-function": ["error", 70],
      "no-eval": "error",
      "no-restricted-properties": ["error", { property: "innerHTML", message: "Names from pods stay text." }],
    },
  },
];
