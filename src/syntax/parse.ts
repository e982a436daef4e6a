import { createRequire } from "node:module";
import treeSitter, { type Parser } from "@vscode/tree-sitter-wasm";
import type { Grammar } from "./languages.js";
import { masked } from "./masks.js";
import { Syntax } from "./tree.js";

/** Lends `read` the tree of a text, and frees it afterwards. Undefined where the text has a syntax error. */
export type Parse = <T>(text: string, read: (root: Syntax) => T) => T | undefined;

const parsers = new Map<Grammar, Promise<Parser>>();
let runtime: Promise<void> | undefined;

async function load(grammar: Grammar): Promise<Parser> {
  runtime ??= treeSitter.Parser.init();
  await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(file));
}

export async function parserFor(grammar: Grammar): Promise<Parse> {
  const loading = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;

  function attempt<T>(seen: string, source: string, read: (root: Syntax) => T): T | undefined {
    // Recovery from errors is the slow part of parsing, and its result would not be used.
    const tree = parser.parse(seen, null, { progressCallback: ({ hasError }) => hasError });
    try {
      return tree && !tree.rootNode.hasError ? read(new Syntax(tree.rootNode, source)) : undefined;
    } finally {
      tree?.delete();
      parser.reset();
    }
  }

  return (text, read) => {
    // Go's grammar needs the last line to end.
    const source = `${text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n")}\n`;
    const plain = attempt(source, source, read);
    if (plain !== undefined) return plain;
    const seen = masked(grammar, source);
    return seen === source ? undefined : attempt(seen, source, read);
  };
}
