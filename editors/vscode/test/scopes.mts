// scopes.mts REQUESTS: prints the scopes that VS Code's tokenizer gives at each position, one line each.
// REQUESTS is a JSON list of { file, positions: [{ line, utf16 }] }, with lines from 1 and columns from 0.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const { createOnigScanner, createOnigString, loadWASM } = oniguruma;
const { INITIAL, parseRawGrammar, Registry } = textmate;

interface Request {
  file: string;
  positions: { line: number; utf16: number }[];
}

async function printScopes(requests: Request[]): Promise<void> {
  await loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
  const path = join(import.meta.dirname, "../syntaxes/canal.tmLanguage.json");
  const grammar = await new Registry({
    onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
    loadGrammar: async () => parseRawGrammar(readFileSync(path, "utf8"), path),
  }).loadGrammar("source.canal");
  if (!grammar) throw new Error("the grammar does not load");

  for (const { file, positions } of requests) {
    let state = INITIAL;
    const lines = readFileSync(file, "utf8").split(/\r?\n/).map((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens;
    });
    if (state.depth > 1) throw new Error(`${file} ends inside a text or a comment`);
    for (const { line, utf16 } of positions) {
      console.log(lines[line - 1]?.find((token) => utf16 < token.endIndex)?.scopes.at(-1));
    }
  }
}

await printScopes(JSON.parse(readFileSync(process.argv[2] ?? 0, "utf8")) as Request[]);
