import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { nodeFileTrace } from "@vercel/nft";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";

const MANIFEST = `
version: "2.0"
actions:
  orders: {action_class: read_only, output: {vouches: [{field: id}]}}
  send: {action_class: external_boundary, containment: arguments, params: {id: str, body: {type: str, source: any}}}
`;

// It needs the parser of YAML, the list of domains and the table of entities.
const HANDLER = `
import { createRuntime, loadBuilt } from "ahc-policy/runtime";
async function main() {
  const session = await createRuntime(await loadBuilt(process.argv[2])).open();
  await session.record((await session.check({ tool: "orders" })).id, { output: "- id: A1" });
  for (const body of ["See Node.js", "See y&period;com"])
    console.log((await session.check({ tool: "send", args: { id: "A1", body } })).verdict);
}
main();
`;

/** `deploy` puts the handler, with what it needs, in an empty folder, and gives its path there. */
async function verdictsOnceDeployed(deploy) {
  const [project, host] = [scratchFolder({ "ahc.yaml": MANIFEST, "handler.mjs": HANDLER }), scratchFolder()];
  mkdirSync(join(project, "node_modules"));
  symlinkSync(projectPath("."), join(project, "node_modules/ahc-policy"));
  expect(ahc(["build", join(project, "ahc.yaml"), "--output", join(host, "built")]).status).toBe(0);
  const file = await deploy(join(project, "handler.mjs"), host);
  rmSync(join(project, "node_modules/ahc-policy"));
  const { stdout, stderr } = spawnSync(process.execPath, [file, "built"], { cwd: host, env: {}, encoding: "utf8" });
  return stdout + stderr;
}

test.each([
  ["esm", "mjs"],
  ["cjs", "cjs"],
])("the runtime works in a bundle of format %s", async (format, ending) => {
  const bundle = async (handler, host) => {
    const outfile = join(host, `handler.${ending}`);
    await build({ entryPoints: [handler], bundle: true, platform: "node", format, outfile, logLevel: "error" });
    return outfile;
  };
  expect(await verdictsOnceDeployed(bundle)).toBe("allow\nask\n");
});

test("the runtime works with only the files that a tracer finds", async () => {
  const trace = async (handler, host) => {
    // From the root, the tracer would also take the programs that this machine has installed.
    const ignore = (name) => join("/", name).startsWith(join(homedir(), ".cache/"));
    const { fileList } = await nodeFileTrace([handler], { base: "/", ignore });
    for (const file of [...fileList].filter((name) => !name.endsWith("node_modules/ahc-policy")))
      cpSync(join("/", file), join(host, file), { dereference: true });
    const modules = join(host, handler, "../node_modules");
    mkdirSync(modules, { recursive: true });
    symlinkSync(relative(modules, join(host, projectPath("."))), join(modules, "ahc-policy"));
    return join(host, handler);
  };
  expect(await verdictsOnceDeployed(trace)).toBe("allow\nask\n");
}, 120_000);
