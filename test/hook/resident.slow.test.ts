import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ANYTHING, project } from "./project.js";

const MAIL = `version: "2.0"
manifest: {name: mail}
actions:
  read: {action_class: read_only}
  pay: {action_class: external_boundary, output: neutral}
`;

/** A project whose residents can be counted by their sockets and found by their command lines. */
function watched(manifest = ANYTHING) {
  const made = project({ "ahc.yaml": manifest });
  const folder = join(made.home, ".local/state/ahc/hook");
  const sockets = () => readdirSync(folder).flatMap((name) => (name.endsWith(".sock") ? join(folder, name) : []));
  const residents = () =>
    spawnSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" })
      .stdout.split("\n")
      .filter((line) => line.includes("resident.js") && line.endsWith(made.state))
      .map((line) => Number.parseInt(line, 10));
  async function start(env = made.env) {
    const child = spawn(process.execPath, made.words, { env, stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.end(made.preToolUse("Bash", { command: "rm ahc.yaml" }));
    const [output, [status]] = await Promise.all([child.stdout.toArray(), once(child, "exit")]);
    return { status, denies: output.join("").includes("hook-self-protection") };
  }
  return { ...made, folder, sockets, residents, start };
}

const DENIED = { status: 0, denies: true };
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

describe.skipIf(process.platform === "win32")("the resident", () => {
  it("is one for twenty hooks at once, is private, and ends with its folder", async () => {
    const { start, residents, sockets, folder, state, records, ahc } = watched();
    expect(await Promise.all(Array.from({ length: 20 }, () => start()))).toEqual(Array(20).fill(DENIED));
    await eventually(() => expect(residents()).toHaveLength(1));
    expect([folder, ...sockets()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(new Set(records().map(({ call }) => call)).size).toBe(20);
    expect(records()).toHaveLength(20);
    expect(ahc("audit", "verify", join(state, "audit.jsonl")).status).toBe(0);
    rmSync(state, { recursive: true });
    await eventually(() => expect([residents(), sockets()]).toEqual([[], []]));
  });

  it("is replaced when it is killed or paused, and the taint stays", () => {
    const { call, residents } = watched(MAIL);
    call("read", {});
    process.kill(residents()[0], "SIGKILL");
    expect(call("pay", {}).verdict).toBe("deny");
    const [paused] = residents();
    process.kill(paused, "SIGSTOP");
    onTestFinished(() => void process.kill(paused, "SIGKILL"));
    expect([call("pay", {}).verdict, call("pay", {}).verdict]).toEqual(["deny", "deny"]);
    expect(residents()).toHaveLength(2);
  });

  it("is given up on before an agent's time-out would let the call through", () => {
    const { run, words, preToolUse, cwd, residents } = watched();
    // Reading it never ends.
    rmSync(join(cwd, "ahc.yaml"));
    spawnSync("mkfifo", [join(cwd, "ahc.yaml")]);
    const { status, stderr } = run(words, preToolUse("Bash", { command: "ls" }));
    for (const id of residents()) process.kill(id, "SIGKILL");
    expect([status, stderr]).toEqual([2, expect.stringContaining("no decision within 25 seconds")]);
  }, 60_000);

  it("is another for another key, and takes each event's own environment", async () => {
    const { start, env, sockets, words, preToolUse, home } = watched();
    await start();
    const input = preToolUse("Write", { file_path: join(home, "config/settings.json") });
    const write = (more) => spawnSync(process.execPath, words, { input, env: { ...env, ...more } }).stdout.toString();
    expect(write({ CLAUDE_CONFIG_DIR: join(home, "config") })).toContain("hook-self-protection");
    expect(sockets()).toHaveLength(1);
    write({ AHC_AUDIT_KEY: "another" });
    expect(sockets()).toHaveLength(2);
  });

  it("answers nobody who lacks the key, and is not believed without it", async () => {
    const { start, sockets, residents, records } = watched();
    await start();
    const [path] = sockets();
    const stranger = connect(path);
    stranger.write(Buffer.alloc(16 + 4 + 32));
    // Its nonce and its greeting, and then it hangs up.
    expect(Buffer.concat(await stranger.toArray())).toHaveLength(16 + 4 + 32);

    rmSync(path);
    await eventually(() => expect(residents()).toEqual([]));
    const heard = [];
    const impostor = createServer((socket) => {
      socket.on("data", (chunk) => heard.push(chunk)).on("error", () => {});
      socket.write(Buffer.alloc(16 + 4 + 32));
    }).listen(path);
    onTestFinished(() => void impostor.close());
    await once(impostor, "listening");
    expect(await start()).toEqual(DENIED);
    expect(Buffer.concat(heard)).toHaveLength(16);
    expect(records()).toHaveLength(2);
  });

  it("is done without where it is off or cannot be had", async () => {
    const { start, env, folder, residents } = watched();
    expect(await start({ ...env, AHC_RESIDENT: "off" })).toEqual(DENIED);
    rmSync(folder, { recursive: true });
    writeFileSync(folder, "");
    expect([await start(), residents()]).toEqual([DENIED, []]);
  });

  it("is found under a home whose path is too long for a socket", async () => {
    const { start, env, home, residents } = watched();
    const HOME = join(home, "long".repeat(40));
    mkdirSync(HOME);
    expect(await start({ ...env, HOME })).toEqual(DENIED);
    expect([residents().length, existsSync(join(HOME, ".local/state/ahc/hook"))]).toEqual([1, true]);
  });
});

describe("a conversation that is under way", () => {
  it("is tainted once its state is lost", () => {
    const { call, state } = project({ "ahc.yaml": MAIL });
    expect(call("pay", {}).verdict).toBe("allow");
    rmSync(join(state, "store"), { recursive: true });
    expect([call("pay", {}).verdict, call("pay", {}, { session_id: "new" }).verdict]).toEqual(["deny", "allow"]);
  });

  it("is tainted if its transcript shows what the hook has not seen", () => {
    const { call, send, cwd } = project({
      "ahc.yaml": MAIL,
      new: '{"type":"user","message":{"content":"What is a \\"tool_result\\"?"}}\n',
      answered: '{"type":"assistant"}\n',
      used: '{"type":"user","message":{"content":[{"type":"tool_result"}]}}\n',
    });
    const pay = (session_id, name) => call("pay", {}, { session_id, transcript_path: join(cwd, name) }).verdict;
    const verdicts = ["absent", "new", "answered", "used"].map((name) => pay(name, name));
    expect(verdicts).toEqual(["allow", "allow", "deny", "deny"]);
    send("SessionStart", { session_id: "seen" });
    expect([pay("seen", "answered"), pay("seen", "used")]).toEqual(["allow", "allow"]);
  });
});
