import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Code, commas, identifier, js, lines } from "./code.js";
import type { Helper } from "./shared.js";

/** `library/all.ts` as JavaScript, a top-level declaration a piece, as `scripts/bundle-library.mjs` writes it. */
interface Library {
  readonly pieces: readonly string[];
  /** For each helper, its name in the pieces, and the pieces that it needs. */
  readonly helpers: Readonly<Record<Helper, { readonly name: string; readonly needs: readonly number[] }>>;
}

let library: Library | undefined;

function readLibrary(): Library {
  const root = dirname(createRequire(import.meta.url).resolve("ahc-policy/package.json"));
  return JSON.parse(readFileSync(join(root, "dist", "typescript-library.json"), "utf8"));
}

/** The function `library`, with these helpers and nothing that they do not need. */
export function linkLibrary(wanted: readonly Helper[]): Code {
  library ??= readLibrary();
  const { pieces, helpers } = library;
  const needed = new Set(wanted.flatMap((helper) => helpers[helper].needs));
  const members = wanted.map((helper) => {
    const { name } = helpers[helper];
    return name === helper ? identifier(name) : js`${identifier(helper)}: ${identifier(name)}`;
  });
  // The pieces are not indented, since that would change any template literal that spans lines.
  return lines([
    js`function library() {`,
    ...pieces.filter((_, index) => needed.has(index)).map((piece) => new Code(piece)),
    js`return { ${commas(members)} };`,
    js`}`,
  ]);
}
