import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["vscode/dist"] },
  js.configs.recommended,
  typescript.configs.strict,
  // tsc checks the names that tree-sitter provides.
  { files: ["tree-sitter/grammar.js"], rules: { "no-undef": "off" } },
);
