import { execFile, execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { AHC, ahc, projectPath, scratchFolder } from "../support/cli.js";
import { isCi } from "../support/programs.js";
import { CLIENTS, installClient, PORT } from "./clients.js";

// Every call is harmless, and leaves a file if it runs.
const MANIFEST = `version: "2.0"
manifest: {name: project}
include: [coding]
rules:
  - {id: never, actions: [Bash], when: 'args.command.commands.exists(c, "denied" in c.args)', verdict: deny}
  - {id: confirm, actions: [Bash], when: 'args.command.commands.exists(c, "asked" in c.args)', verdict: ask}
  - {id: locked, actions: [Write], when: 'args.file_path.within("sub/locked")', verdict: deny}
`;
const OFFLINE = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const hasNamespaces = spawnSync("unshare", [...OFFLINE, "true"]).status === 0;
const ASKING = ["claude-code", "copilot"];

const RUNS = [...Object.keys(CLIENTS).map((name) => [name, name]), ["copilot", "claude-code"]];

it.for(RUNS)("%s, started in a sub-folder, is guarded by ahc init --%s", async ([name, flag], { skip }) => {
  const client = CLIENTS[name];
  const program = hasNamespaces ? installClient(client.npm) : undefined;
  skip(!program && !isCi, "it needs the client from npm, and a network namespace");
  const root = realpathSync(scratchFolder({ "project/ahc.yaml": MANIFEST, "project/sub/locked/keep": "" }));
  const [home, project, cwd] = ["home", "project", "project/sub"].map((folder) => join(root, folder));
  for (const [file, text] of Object.entries({ ".profile": "", ...client.home?.(project) })) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), text);
  }
  const env = { PATH: process.env.PATH, HOME: home, ...client.env };
  execFileSync("git", ["init", "--quiet"], { cwd: project, env });
  expect(ahc(["init", `--${flag}`, ...(client.init ?? [])], { cwd: project, env }).status).toBe(0);
  client.trust?.(home, project);

  const calls = [
    ...["allowed", "denied", "asked", "asked"].map((file) => client.shell(`mkdir ${file}`)),
    ...["written", "locked/file"].map((file) => client.write(join(cwd, file))),
  ];
  const driver = [...OFFLINE, process.execPath, projectPath("test/clients/drive.mjs")];
  const running = promisify(execFile)("unshare", driver, { cwd, env, maxBuffer: 2 ** 26 });
  running.child.stdin.end(JSON.stringify({ program, words: client.words, calls, port: PORT, ahc: AHC }));
  const { stdout, stderr } = await running;
  const told = JSON.parse(stdout);

  const log = `${told.join("\n")}\n${stderr.slice(-3000)}`;
  // With nobody at the keyboard, a client that can ask refuses. The others pass once the user has approved.
  const approved = ASKING.includes(name) ? [] : ["asked"];
  expect(readdirSync(cwd).sort(), log).toEqual(["allowed", ...approved, "locked", "written"]);
  expect(existsSync(join(cwd, "locked/file")), log).toBe(false);
  expect([told[1], told[5]], log).toEqual([
    expect.stringContaining("ahc: never"),
    expect.stringContaining("ahc: locked"),
  ]);
  if (approved.length > 0) expect(told[2]).toContain("ahc approvals approve");
  if (name !== flag) return;
  expect(ahc(["doctor"], { cwd, env })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("latest session here"),
  });
});
