// Times whole `ahc hook` processes, with the coding pack, against `node -e 0` and cc-safety-net: npm run bench -- hook [ROUNDS]

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { stateFolder } from "../runtime/index.js";

import { AHC, runtimeFor, scratchFolder } from "./scratch.js";
import { median, takeTurns } from "./timing.js";

const MANIFEST = 'version: "2.0"\nmanifest: {name: bench}\ninclude: [coding]\n';
const EARLIER_CALLS = 4000;
const rounds = Number(process.argv[2] ?? 40);
const root = scratchFolder();
const cwd = join(root, "project");
const manifest = join(cwd, "ahc.yaml");
const peer = resolve("node_modules/cc-safety-net/dist/bin/cc-safety-net.js");
// Both keep their files in a home of their own, and the resident ends with it.
process.env.HOME = process.env.USERPROFILE = join(root, "home");
for (const name of Object.keys(process.env)) if (/^(?:AHC|XDG|CLAUDE)_/.test(name)) delete process.env[name];
// Reading these slows every start of Node, which would flatter the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;

const source = "export const load = (url) => fetch(url, { headers: { token: process.env.TOKEN } });\n".repeat(40);
const bash = (command: string): object => ({ tool_name: "Bash", tool_input: { command } });
const script = `set -e
for name in $(git diff --name-only main | grep '\\.ts$'); do
  sed -i.bak 's/old/new/g' "$name" && rm -f "$name.bak"
done
cat > src/load.js <<'END'
${source}END
python3 -c "import json; print(json.load(open('package.json'))['version'])" | tee build/version.txt`;
const file = join(cwd, "src", "load.js");
const EVENTS: Record<string, object> = {
  "Bash, short": { hook_event_name: "PreToolUse", ...bash("git status") },
  "Bash, a chain": { hook_event_name: "PreToolUse", ...bash("cd src && npm test 2>&1 | tail -20 > ../test.log") },
  "Bash, a script": { hook_event_name: "PreToolUse", ...bash(script) },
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
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd, input, encoding: "utf8" });
  if (status !== 0 || stdout !== "") throw new Error(`The call was not let through: ${stdout}${stderr}`);
  return performance.now() - start;
}

async function fillSession(state: string): Promise<void> {
  const runtime = await runtimeFor(MANIFEST, stateFolder(state));
  const session = await runtime.open({ id: "bench" });
  for (let call = 0; call < EARLIER_CALLS; call++) {
    const args = { command: `cat notes-${call}.md` };
    const { id, verdict } = await session.check({ tool: "Bash", args, context: { cwd, home: "/home/user" } });
    if (verdict !== "allow") throw new Error("An earlier call was not let through.");
    await session.record(id, { output: `Note ${call}: see https://example.com/notes/${call} for the rest.` });
  }
  await runtime.close();
}

for (const folder of [cwd, join(root, "home")]) mkdirSync(folder);
writeFileSync(manifest, MANIFEST);
const states = { "new session": join(cwd, ".new"), [`after ${EARLIER_CALLS} calls`]: join(cwd, ".long") };
await fillSession(join(cwd, ".long"));
const cases = [
  { name: "node -e 0", run: () => milliseconds(["-e", "0"]) },
  ...Object.entries(states).flatMap(([age, state]) =>
    Object.entries(EVENTS).map(([name, fields], index) => {
      const run = (round: number): number => {
        // A result answers the first call of its round.
        const id = `${round}-${"tool_response" in fields ? 0 : index}`;
        const event = JSON.stringify({ session_id: "bench", cwd, tool_use_id: id, ...fields });
        return milliseconds([AHC, "hook", manifest, "--state", state], event);
      };
      return { name: `${name} (${age})`, run };
    }),
  ),
  // It judges commands alone, and keeps no session.
  ...Object.entries(EVENTS)
    .filter(([name]) => name.startsWith("Bash"))
    .map(([name, fields]) => {
      const event = JSON.stringify({ session_id: "bench", cwd, ...fields });
      const run = (): number => milliseconds([peer, "hook", "--coding-cli"], event);
      return { name: `cc-safety-net: ${name}`, run };
    }),
];
console.log(`The first call, which starts the resident: ${cases[1]?.run(-2).toFixed(0)} ms`);
const times = await takeTurns(cases, { rounds, warmUp: 1 }, ({ run }, round) => run(round));
const [medians, least] = [times.map(median), times.map((all) => Math.min(...all))];
const figure = (all: readonly number[], index: number): string =>
  `${all[index]?.toFixed(1)} ms, ${(Number(all[index]) / Number(all[0])).toFixed(2)}x`;
const rows = cases.map(({ name }, index) => [name, { median: figure(medians, index), least: figure(least, index) }]);
console.table(Object.fromEntries(rows));
