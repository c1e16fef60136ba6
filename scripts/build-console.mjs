// Builds dist/console, the one bundle that holds libraries. Their licences go beside it.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const ASSETS = "dist/console/assets";

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} is bundled into the console, and has no licence file`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

export async function buildConsole() {
  const { metafile, outputFiles } = await build({
    entryPoints: ["console/main.tsx"],
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox120", "safari17.5"],
    outdir: ASSETS,
    entryNames: "[name]-[hash]",
    loader: { ".woff2": "file" },
    legalComments: "none",
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  const [script, { cssBundle, imports }] = Object.entries(metafile.outputs).find(
    ([, { entryPoint }]) => entryPoint === "console/main.tsx",
  );
  mkdirSync(ASSETS, { recursive: true });
  for (const { path, contents } of outputFiles) {
    // The entry's stylesheet has those of all the views.
    if (!path.endsWith(".css") || basename(path) === basename(cssBundle)) writeFileSync(path, contents);
  }
  copyFileSync("console/icon.svg", join(ASSETS, "icon.svg"));
  // Or else the browser learns of them only once it has read the script.
  const preloads = imports
    .filter(({ kind }) => kind === "import-statement")
    .map(({ path }) => `<link rel="modulepreload" href="/assets/${basename(path)}">`);
  const page = readFileSync("console/index.html", "utf8").replace("</head>", `${preloads.join("")}</head>`);
  writeFileSync(
    "dist/console/index.html",
    page.replace("%SCRIPT%", basename(script)).replace("%STYLES%", basename(cssBundle)),
  );
  const libraries = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  writeFileSync("dist/console/LICENSES.txt", [...new Set(libraries)].sort().map(licenceOf).join("\n---\n\n"));
}
