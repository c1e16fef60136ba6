// Times whole `ahc hook` processes, with the coding pack, against `node -e 0`: npm run bench -- hook [ROUNDS]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { loadEngine } from "../backends/index.js";
import { compileFile } from "../compiler/index.js";
import { createRuntime, stateFolder } from "../runtime/index.js";

const EARLIER_CALLS = 4000;
const rounds = Number(process.argv[2] ?? 40);
const ahc = resolve(JSON.parse(readFileSync("package.json", "utf8")).bin.ahc);
const cwd = realpathSync(mkdtempSync(join(tmpdir(), "ahc-bench-")));
const manifest = join(cwd, "ahc.yaml");
process.env.AHC_AUDIT_KEY_FILE = join(cwd, "audit.key");
// Reading these slows every start of Node, which would flatter the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;

const source = "export const load = (url) => fetch(url, { headers: { token: process.env.TOKEN } });\n".repeat(40);
const bash = (command: string): object => ({ tool_name: "Bash", tool_input: { command } });
const file = join(cwd, "src", "load.js");
const EVENTS: Record<string, object> = {
  "Bash, short": { hook_event_name: "PreToolUse", ...bash("git status") },
  "Bash, a chain": { hook_event_name: "PreToolUse", ...bash("cd src && npm test 2>&1 | tail -20 > ../test.log") },
  Read: { hook_event_name: "PreToolUse", tool_name: "Read", tool_input: { file_path: file } },
  "Write, through a regex": {
    hook_event_name: "PreToolUse",
    tool_name: "Write",
    tool_input: { file_path: file, content: source },
  },
  "A result": { hook_event_name: "PostToolUse", ...bash("git status"), tool_response: { stdout: source } },
  "A prompt": { hook_event_name: "UserPromptSubmit", prompt: "Fix load.js as https://example.com/guide says." },
};

function milliseconds(words: readonly string[], input = ""): number {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { input, encoding: "utf8" });
  if (status !== 0 || stdout !== "") throw new Error(`The call was not let through: ${stdout}${stderr}`);
  return performance.now() - start;
}

async function fillSession(state: string): Promise<void> {
  const policy = compileFile(manifest);
  const runtime = createRuntime({ policy, engine: await loadEngine(policy), ...stateFolder(state) });
  const session = await runtime.open({ id: "bench" });
  for (let call = 0; call < EARLIER_CALLS; call++) {
    const args = { command: `cat notes-${call}.md` };
    const { id, verdict } = await session.check({ tool: "Bash", args, context: { cwd, home: "/home/user" } });
    if (verdict !== "allow") throw new Error("An earlier call was not let through.");
    await session.record(id, { output: `Note ${call}: see https://example.com/notes/${call} for the rest.` });
  }
}

function median(times: readonly number[]): number {
  return times.toSorted((left, right) => left - right)[times.length >> 1] as number;
}

try {
  writeFileSync(manifest, 'version: "2.0"\nmanifest: {name: bench}\ninclude: [coding]\n');
  const states = { "new session": join(cwd, ".new"), [`after ${EARLIER_CALLS} calls`]: join(cwd, ".long") };
  await fillSession(join(cwd, ".long"));
  const cases = [
    { name: "node -e 0", run: () => milliseconds(["-e", "0"]), times: [] as number[] },
    ...Object.entries(states).flatMap(([age, state]) =>
      Object.entries(EVENTS).map(([name, fields], index) => {
        const run = (round: number): number => {
          // A result answers the first call of its round.
          const id = `${round}-${"tool_response" in fields ? 0 : index}`;
          const event = JSON.stringify({ session_id: "bench", cwd, tool_use_id: id, ...fields });
          return milliseconds([ahc, "hook", manifest, "--state", state], event);
        };
        return { name: `${name} (${age})`, run, times: [] as number[] };
      }),
    ),
  ];
  console.log(`The first call, which compiles the manifest: ${cases[1]?.run(-1).toFixed(0)} ms`);
  for (const { run } of cases) run(0);
  for (let round = 1; round <= rounds; round++) for (const { run, times } of cases) times.push(run(round));
  const bare = cases[0]?.times ?? [];
  const figures = (times: readonly number[], pick: (times: readonly number[]) => number): string =>
    `${pick(times).toFixed(1)} ms, ${(pick(times) / pick(bare)).toFixed(2)}x`;
  const least = (times: readonly number[]): number => Math.min(...times);
  console.table(
    Object.fromEntries(
      cases.map(({ name, times }) => [name, { median: figures(times, median), least: figures(times, least) }]),
    ),
  );
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
