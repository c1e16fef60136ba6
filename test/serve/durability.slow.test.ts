import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { verifyAuditLog } from "../../runtime/index.js";
import { KEY, manifest, SHOP } from "../runtime/support.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { readLines } from "../support/shared.js";
import { canMount, canTrace } from "../support/system.js";
import { command, TOKENS } from "./support.js";

const ENV = { ...TOKENS, AHC_AUDIT_KEY: KEY };
const project = () => scratchFolder({ "ahc.yaml": manifest(SHOP.replace("> 10", "> 1000")), "state/.keep": "" });
const start = (folder, launcher = []) => command(folder, ["--state", "state"], ENV, launcher);

test("with no option it logs, and a kill loses neither spending nor the kill switch", async () => {
  const folder = project();
  const first = await command(folder, [], ENV);
  const session = await first.open();
  expect((await session.check("refund", { amount: 1000 })).verdict).toBe("allow");
  await first.operator("POST /v1/stop");
  first.child.kill("SIGKILL");
  await first.exited;

  const second = await command(folder, [], ENV);
  const refund = () => second.session(session.id).check("refund", { amount: 1 });
  expect((await refund()).reason).toBe("SESSION_STOPPED");
  await second.operator("POST /v1/resume");
  expect((await refund()).rule).toBe("cap");
  const [, log] = /logged to (.*)\.\n/.exec(second.out.text);
  expect(verifyAuditLog(log, { key: KEY })).toMatchObject({ intact: true, records: 5 });
});

test("with --memory it answers 503 once all sessions together are past the bound, until some end", async () => {
  const { agent, open } = await command(project(), ["--memory", "--max-memory", "1"]);
  const prompt = Array.from({ length: 1000 }, (_, index) => `word${index}`).join(" ");
  const kept = await open();
  const opened = [];
  while (opened.length < 50) {
    const { status, body } = await agent("POST /v1/sessions", { prompt });
    if (status === 503) break;
    opened.push(body.id);
  }
  expect(opened.length).toBeGreaterThan(1);
  expect((await kept.post("check", { tool: "read_page" })).status).toBe(503);
  for (const id of opened) await agent(`DELETE /v1/sessions/${id}`);
  expect((await kept.check("read_page")).verdict).toBe("allow");
});

/** Checks until the disk has refused some calls, makes room, and holds the books against the answers. */
async function expectOutlivesFullDisk(server, state, makeRoom) {
  const session = await server.open();
  const answers = [];
  const refund = async () => {
    const call = { id: `c${answers.length}`, tool: "refund", args: { amount: 1 } };
    answers.push((await session.post("check", call)).body);
  };
  const denied = () => answers.filter(({ verdict }) => verdict !== "allow");
  while (denied().length < 5 && answers.length < 900) await refund();
  expect(denied().map(({ reason }) => reason)).toEqual(Array(5).fill("ENGINE_ERROR"));
  makeRoom();
  await refund();
  expect(answers.at(-1).verdict).toBe("allow");

  const allowed = answers.filter(({ verdict }) => verdict === "allow").map(({ id }) => id);
  const log = join(state, "audit.jsonl");
  expect(readLines(log).flatMap(({ verdict, call }) => (verdict === "allow" ? [call] : []))).toEqual(allowed);
  expect(verifyAuditLog(log, { key: KEY }).intact).toBe(true);
  expect((await session.check("refund", { amount: 1001 - allowed.length })).rule).toBe("cap");
  expect((await session.check("refund", { amount: 1000 - allowed.length })).verdict).toBe("allow");
}

test.skipIf(!canMount())("a full disk denies calls, loses nothing, and needs no restart", async () => {
  const folder = project();
  const mount = 'mount -t tmpfs -o size=800k none state && head -c 400000 /dev/zero > state/filler && exec "$@"';
  const server = await start(folder, ["unshare", "-rm", "sh", "-c", mount, "sh"]);
  const state = `/proc/${server.child.pid}/root${folder}/state`;
  await expectOutlivesFullDisk(server, state, () => rmSync(join(state, "filler")));
});

test.skipIf(process.platform !== "linux")("so does a limit on the size of files", async () => {
  const folder = project();
  const server = await start(folder, ["prlimit", "--fsize=300000:unlimited"]);
  const lift = () => execFileSync("prlimit", ["--pid", `${server.child.pid}`, "--fsize=unlimited"]);
  await expectOutlivesFullDisk(server, join(folder, "state"), lift);
});

test("a paused lock holder has calls denied and holds up nothing else, until it is gone", async () => {
  const folder = project();
  const server = await start(folder);
  const session = await server.open();
  const hold = `globalThis.held = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
    held.exec("BEGIN IMMEDIATE"); console.log(); process.kill(process.pid, "SIGSTOP");`;
  const holder = spawn(process.execPath, ["-e", hold, join(folder, "state/store/state.db")], { cwd: projectPath() });
  onTestFinished(() => void holder.kill("SIGKILL"));
  await once(holder.stdout, "data");

  const waiting = session.check("refund", { amount: 1000 });
  for (const path of ["/health", session.path, "/health"]) {
    expect(await Promise.race([waiting, server.agent(`GET ${path}`)])).toMatchObject({ status: 200 });
  }
  expect(await waiting).toMatchObject({ reason: "ENGINE_ERROR", message: expect.stringContaining("state.db") });
  holder.kill("SIGKILL");
  expect((await session.check("refund", { amount: 1000 })).verdict).toBe("allow");
  expect(readLines(join(folder, "state/audit.jsonl")).map(({ verdict }) => verdict)).toEqual(["deny", "allow"]);
});

/** The files that had writes with no finished sync after them, at each allow that was sent. */
function unsyncedAtAnswers(trace) {
  const [writes, synced, syncing] = [new Map(), new Map(), new Map()];
  const answers = [];
  for (const line of trace.split("\n")) {
    const [, thread, call, file] = /^(\d+) +(?:<\.\.\. )?(\w+)(?:\(\d+<[^>]*?([^/>]*)>)?/.exec(line) ?? [];
    if (call === "pwrite64" && ["audit.jsonl", "state.db-wal"].includes(file))
      writes.set(file, (writes.get(file) ?? 0) + 1);
    if (call === "fdatasync" && file) syncing.set(thread, [file, writes.get(file)]);
    if (call === "fdatasync" && / = 0/.test(line)) synced.set(...syncing.get(thread));
    if (/^writev?$/.test(call) && line.includes("HTTP/1.1 200") && line.includes("allow")) {
      answers.push({
        files: writes.size,
        unsynced: [...writes.keys()].filter((name) => synced.get(name) !== writes.get(name)),
      });
    }
  }
  return answers;
}

test.skipIf(!canTrace())("the database and the log are synced before a call is answered", async () => {
  const folder = project();
  // Slow syncs, so that an answer which did not wait would come first.
  const watch = ["-e", "trace=pwrite64,write,writev,fdatasync", "-e", "inject=fdatasync:delay_enter=30000"];
  const server = await start(folder, [
    "strace",
    "-D",
    "-f",
    "--seccomp-bpf",
    "-y",
    "-s",
    "400",
    "-o",
    "trace",
    ...watch,
  ]);
  const session = await server.open();
  for (let count = 0; count < 5; count++) await session.check("read_page");
  const answers = () => unsyncedAtAnswers(readFileSync(join(folder, "trace"), "utf8"));
  await expect.poll(answers, { timeout: 10_000 }).toEqual(Array(5).fill({ files: 2, unsynced: [] }));
});
