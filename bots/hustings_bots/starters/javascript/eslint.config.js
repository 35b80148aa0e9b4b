import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["hustings-data/", ".hustings/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
];
