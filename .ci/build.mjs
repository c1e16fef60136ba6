// Bundles the command and the library into dist/.
import { build } from "esbuild";

await build({
  entryPoints: { ahc: "cli/main.ts", index: "index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  chunkNames: "chunks/[name]-[hash]",
  logLevel: "warning",
});
