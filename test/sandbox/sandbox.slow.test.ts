import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { Registry } from "../../programs/registry/registry.js";
import { AHC, projectPath, scratchFolder } from "../support/cli.js";

const canConfine =
  process.platform === "darwin" ||
  spawnSync("sh", ["-c", "command -v socat rg && bwrap --unshare-all --ro-bind / / true"]).status === 0;

function project(section = "{}") {
  const manifest = `version: "2.0"\nactions: {any: {tools: ["*"], action_class: read_only}}\nsandbox: ${section}\n`;
  const root = realpathSync(
    scratchFolder({ "app/ahc.yaml": manifest, "app/lib/a": "", "home/private/note": "hidden", "other/a": "" }),
  );
  const env = { PATH: process.env.PATH, HOME: join(root, "home"), AHC_AUDIT_KEY: "k".repeat(32) };
  const run = (args, options = {}) =>
    new Promise((resolve) =>
      execFile(process.execPath, [AHC, ...args], { cwd: join(root, "app"), env, ...options }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ).stdin.end(),
    );
  return { root, env, manifest, run, sh: (line, options) => run(["sandbox", "--", "sh", "-c", line], options) };
}

describe.skipIf(!canConfine)("the sandbox", () => {
  test("leaves the project and a scratch folder writable, and passes on words, output and the exit code", async () => {
    const { root, run } = project();
    const line =
      'echo a > made; echo b > ../other/made; echo c > "$TMPDIR/c"; cat "$TMPDIR/c"; echo "$1|$AHC_AUDIT_KEY"; exit 7';
    const result = await run(["sandbox", "ahc.yaml", "--", "sh", "-c", line, "sh", "it's $HOME !"]);
    expect(result).toMatchObject({ status: 7, stdout: "c\nit's $HOME !|\n" });
    expect(readdirSync(join(root, "app")).sort()).toEqual(["ahc.yaml", "lib", "made"]);
    expect(readdirSync(join(root, "other"))).toEqual(["a"]);
  });

  test("closes the guard's files and what is unreadable, even within what is writable", async () => {
    const { root, manifest, sh } = project("{writable: [..], unreadable: [~/private]}");
    mkdirSync(join(root, "home/.local/state/ahc"), { recursive: true });
    writeFileSync(join(root, "home/.local/state/ahc/audit.key"), "hidden");
    const { stdout } = await sh(
      "echo > ahc.yaml; mv ahc.yaml b; mkdir -p .claude; echo {} > .claude/settings.json; cat ~/private/note ~/.local/state/ahc/audit.key; echo b > ../other/made",
    );
    expect(stdout).toBe("");
    expect(readFileSync(join(root, "app/ahc.yaml"), "utf8")).toBe(manifest);
    expect([existsSync(join(root, "app/.claude/settings.json")), existsSync(join(root, "other/made"))]).toEqual([
      false,
      true,
    ]);
  });

  test("hides the usual credentials, unless one is named as writable", async () => {
    const { root, sh } = project("{writable: [., ~/.aws]}");
    for (const name of [".ssh", ".aws"]) {
      mkdirSync(join(root, "home", name));
      writeFileSync(join(root, "home", name, "key"), name);
    }
    expect((await sh("cat ~/.ssh/key ~/.aws/key")).stdout).toBe(".aws");
  });

  test("leaves programs to be read but not changed, and hides the runs behind them", async () => {
    const { root, sh } = project();
    const registry = new Registry(join(root, "app/ahc-programs"));
    registry.propose({ name: "pay", code: "return 1", examples: [{ input: "hidden", episode: {} }] });
    const { stdout } = await sh(
      "cd ahc-programs/pay; echo a > program.js; mkdir ../new; cat program.js examples.jsonl",
    );
    expect([stdout, existsSync(join(registry.folder, "new"))]).toEqual(["return 1\n", false]);
  });

  test("finds the manifest from a folder below it", async () => {
    const { root, sh } = project();
    expect((await sh("echo a > ../made", { cwd: join(root, "app/lib") })).status).toBe(0);
    expect(existsSync(join(root, "app/made"))).toBe(true);
  });

  test("reaches a listed host, and no other", async () => {
    const servers = ["listed", "other"].map((name) =>
      createServer((_, response) => response.end(`<${name}>`)).listen(0, "127.0.0.1"),
    );
    onTestFinished(() => servers.forEach((server) => void server.close()));
    await Promise.all(servers.map((server) => once(server, "listening")));
    const [listed, other] = servers.map((server) => `127.0.0.1:${server.address().port}`);
    const { stdout } = await project(`{hosts: ["${listed}"]}`).sh(
      `curl -s --noproxy '' http://${listed} http://${other}; curl -s --noproxy '*' http://${other}`,
    );
    expect(stdout).toContain("<listed>");
    expect(stdout).not.toContain("<other>");
  });

  test("confines the server behind the proxy", async () => {
    const { root, env } = project();
    const server = projectPath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
    const args = [AHC, "proxy", "ahc.yaml", "--sandbox", "--", process.execPath, server, root];
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env, cwd: join(root, "app"), stderr: "ignore" }),
    );
    const files = ["app/made", "other/made"].map((path) => join(root, path));
    for (const path of files) await client.callTool({ name: "write_file", arguments: { path, content: "a" } });
    await client.close();
    expect(files.map((file) => existsSync(file))).toEqual([true, false]);
  });

  test.skipIf(process.platform !== "linux").each([[["sandbox"]], [["proxy", "ahc.yaml", "--sandbox"]]])(
    "%j runs nothing if the sandbox does not start",
    async (words) => {
      const { root, env, run } = project();
      writeFileSync(join(root, "other/bwrap"), "#!/bin/sh\necho no namespaces >&2\nexit 1\n", { mode: 0o755 });
      const result = await run([...words, "--", "touch", "made"], {
        env: { ...env, PATH: `${root}/other:${env.PATH}` },
      });
      expect(result).toMatchObject({
        status: 2,
        stderr: "ahc: the sandbox did not start, so nothing was run: no namespaces\n",
      });
      expect(existsSync(join(root, "app/made"))).toBe(false);
    },
  );
});

test.each(["{writable: [src/*]}", '{hosts: ["https://acme.test/a"]}'])("the section %s is refused", async (section) => {
  const { status, stderr } = await project(section).sh("true");
  expect(status).toBe(1);
  expect(stderr).toMatch(/no glob|a host, such as/);
});
