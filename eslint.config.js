import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

const markupProperties = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "write"];

export default defineConfig([
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  {
    // Students' browsers run this, and some of them are years old.
    files: ["resources/web/*.js"],
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-restricted-properties": [
        "error",
        ...markupProperties.map((property) => ({ property, message: "Users' text is not markup." })),
      ],
    },
  },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
]);
