// Runs the grammars in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const grammars: Record<string, string> = {
  "source.warpforth": readFileSync("syntaxes/forth.json", "utf8"),
  "warpforth.macro": readFileSync("syntaxes/macro.json", "utf8"),
  // A stand-in for VS Code's own.
  "source.rust": JSON.stringify({
    scopeName: "source.rust",
    patterns: [{ name: "keyword.rust", match: "\\blet\\b" }],
  }),
};

const engine = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(engine).then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: async (scope) => parseRawGrammar(grammars[scope], "grammar.json"),
  getInjections: (scope) => (scope === "source.rust" ? ["warpforth.macro"] : []),
});

/** Each coloured token, after the first part of its scope. */
async function colours(scope: string, lines: string[]): Promise<string> {
  const grammar = await registry.loadGrammar(scope);
  assert.ok(grammar);
  let state = INITIAL;
  const shown = lines.flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ scopes, startIndex, endIndex }) => {
      const kind = scopes[scopes.length - 1].split(".")[0];
      return ["source", "meta"].includes(kind)
        ? ""
        : `${kind}«${line.slice(startIndex, endIndex)}»`;
    });
  });
  return shown.join("");
}

test("a Forth file", async () => {
  const lines = [
    "\\! param X f32[4] in -- IF",
    ': sq { n -- n } 2DUP if ." IF" 1.5e3 ; \\ DO',
    "[CHAR] ( $FF IF-ANY",
  ];
  assert.equal(
    await colours("source.warpforth", lines),
    "keyword«\\! param»storage«f32»constant«4»storage«in»comment«-- IF»" +
      "storage«:»entity«sq»keyword«{»variable«n»comment«-- n »keyword«}»keyword«if»" +
      'string«." IF"»constant«1.5e3»storage«;»comment«\\ DO»' +
      "keyword«[CHAR]»constant«(»constant«$FF»",
  );
});

test("the macro's Forth, and the Rust around it", async () => {
  const lines = [
    "forth_kernel! {",
    "  : two 2 ;",
    "  #[block(8)]",
    "  pub fn a(x: &[f32; 4]) { { n } IF // }",
    "  THEN }",
    "}",
    'let IF; forth_kernel!(r#" \\ a',
    'DO "#); let DO',
  ];
  assert.equal(
    await colours("source.rust", lines),
    "entity«forth_kernel!»storage«:»entity«two»constant«2»storage«;»constant«8»" +
      "keyword«pub»keyword«fn»entity«a»entity«f32»constant«4»" +
      "keyword«{»variable«n»keyword«}»keyword«IF»comment«// }»keyword«THEN»keyword«let»" +
      'entity«forth_kernel!»string«r#"»comment«\\ a»keyword«DO»string«"#»keyword«let»',
  );
});
