// The recommended rules, and a ban on every way to turn a program's text into markup.
import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "cssText"];

export default [
  js.configs.recommended,
  {
    files: ["tests/browser/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ["{src,tests}/clients/node/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["src/harness/**/*.js"],
    languageOptions: { globals: globals.browser, sourceType: "script" },
    rules: {
      // The files share one scope, which TypeScript checks as a whole.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-eval": "error",
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))],
    },
  },
];
