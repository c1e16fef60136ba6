// Turns the helpers of generated TypeScript policies into text, cut at top-level declarations, so that
// backends/typescript/link.ts can give each module only what it calls, with no bundler at run time.
import { build, transform } from "esbuild";
import { licenceIn, packageOf } from "./packages.mjs";

const OPTIONS = { bundle: true, write: false, platform: "browser", target: "es2023", legalComments: "none" };
const DECLARATION = /^(?:var|function\*?|class) ([\w$]+)/;
const IMPORT = /^import \{([^}]*)\} from "([^"]+)";/;

/** The pairs of a list such as `a, b as c`. */
const aliases = (list) =>
  list.split(",").map((entry) => {
    const [name, alias = name] = entry.trim().split(" as ");
    return [name, alias];
  });

/** A package is minified, and stands as one declaration however many files import it. */
async function packagePiece(specifier, names) {
  const name = `${specifier.replace(/\W/g, "_")}_package`;
  const stdin = { contents: `export { ${[...names].join(", ")} } from "${specifier}";`, resolveDir: "." };
  const { outputFiles } = await build({ ...OPTIONS, stdin, format: "iife", globalName: name, minify: true });
  const licence = licenceIn(`node_modules/${packageOf(specifier)}`).replaceAll("*/", "* /");
  const text = `/*! ${specifier}\n${licence}\n*/\n${outputFiles[0].text.trim()}`;
  return { declares: [name], isPackage: true, text };
}

function declarationPiece(text) {
  const destructured = /^var [{[]([^=]*)[}\]] =/.exec(text)?.[1].match(/[\w$]+/g);
  return { declares: destructured ?? [DECLARATION.exec(text)[1]], text };
}

/** For each piece, those that it refers to. `define` replaces only free names, and no member or string. */
async function usesOf(pieces, positions) {
  const define = Object.fromEntries([...positions].map(([name, index]) => [name, `__piece${index}`]));
  const apart = pieces.map(({ text, isPackage }) => `__next(() => {\n${isPackage ? "" : text}\n});`);
  const [, ...scopes] = (await transform(apart.join("\n"), { define })).code.split("__next(");
  return scopes.map((code) => [...code.matchAll(/__piece(\d+)/g)].map(([, index]) => Number(index)));
}

export async function bundleLibrary() {
  const entryPoints = ["backends/typescript/library/all.ts"];
  const { outputFiles } = await build({ ...OPTIONS, entryPoints, format: "esm", packages: "external" });
  const [body, exported] = outputFiles[0].text.replace(/^\/\/ .*\n/gm, "").split(/^export \{/m);
  const statements = body.split(/^(?=(?:var|function\*?|class|import) )/m).map((text) => text.trim());

  const packages = new Map();
  const own = statements.filter(Boolean).flatMap((text) => {
    if (!text.startsWith("import ")) return declarationPiece(text);
    const [, list, specifier] = IMPORT.exec(text);
    const pairs = aliases(list);
    packages.set(specifier, new Set([...(packages.get(specifier) ?? []), ...pairs.map(([name]) => name)]));
    const from = `${specifier.replace(/\W/g, "_")}_package`;
    return pairs.map(([name, alias]) => declarationPiece(`var ${alias} = ${from}.${name};`));
  });
  const pieces = [...(await Promise.all([...packages].map((entry) => packagePiece(...entry)))), ...own];

  const positions = new Map(pieces.flatMap(({ declares }, index) => declares.map((name) => [name, index])));
  const uses = await usesOf(pieces, positions);
  const helpers = aliases(exported.slice(0, exported.indexOf("}"))).map(([name, helper]) => {
    const needs = new Set([positions.get(name)]);
    for (const index of needs) for (const used of uses[index]) needs.add(used);
    return [helper, { name, needs: [...needs] }];
  });
  return JSON.stringify({ pieces: pieces.map(({ text }) => text), helpers: Object.fromEntries(helpers) });
}
