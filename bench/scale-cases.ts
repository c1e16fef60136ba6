import { workloadManifest, workloadTools } from "./workload.js";
import { workloadRequests } from "./workload-requests.js";

export interface ScaleJob {
  readonly manifest: string;
  readonly requests: readonly unknown[];
}

/** One dimension in which a policy or a call can grow. */
export interface ScaleCase {
  readonly name: string;
  readonly sizes: readonly [small: number, large: number];
  readonly job: (size: number) => ScaleJob;
}

const CONTEXT = { cwd: "/work/app", home: "/home/dev" };

function numbered<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Every tool has these params, all required, and is denied by each condition. The calls go round the tools. */
function job(params: object, conditions: readonly string[], calls: readonly object[], tools = 1, lets = {}): ScaleJob {
  const declared = Object.entries(params).map(([name, declaration]) => [name, { ...declaration, required: true }]);
  const action = { action_class: "reversible_internal", containment: "none", params: Object.fromEntries(declared) };
  return {
    manifest: JSON.stringify({
      version: "2.0",
      manifest: { name: "scale" },
      let: lets,
      actions: Object.fromEntries(numbered(tools, (index) => [`tool${index}`, action])),
      rules: conditions.map((when, index) => ({ id: `rule${index}`, when, verdict: "deny" })),
    }),
    requests: calls.map((args, index) => {
      return JSON.parse(JSON.stringify({ tool: `tool${index % tools}`, args, context: CONTEXT }));
    }),
  };
}

function allowList(entries: number, tools: number): ScaleJob {
  const payees = numbered(entries, (index) => `payee-${index}`);
  const calls = numbered(100, (index) => ({ to: index % 10 ? payees[(index * 7919) % entries] : "stranger" }));
  return job({ to: { type: "str" } }, ["!(args.to in payees)"], calls, tools, { payees });
}

/** A tool with a url, an email and a path, and `rules` conditions on each of the three. */
function parsedParams(rules: number): ScaleJob {
  const conditions = numbered(rules, (index) => [
    `args.link.host == "bad${index}.test" || args.link.path.startsWith("/admin${index}")`,
    `args.to.domain.endsWith("rival${index}.test")`,
    `args.file.glob("/work/*/secret${index}/**")`,
  ]);
  const calls = numbered(20, (index) => {
    return {
      link: `https://docs.acme.test/p/${index}`,
      to: `Kim <kim${index}@acme.test>`,
      file: `src/../a${index}.md`,
    };
  });
  return job({ link: { type: "url" }, to: { type: "email" }, file: { type: "path" } }, conditions.flat(), calls);
}

export function workload(tools: number): ScaleJob {
  const declared = workloadTools(tools);
  return { manifest: workloadManifest(declared), requests: workloadRequests(declared, 1024) };
}

export const SCALE_CASES: readonly ScaleCase[] = [
  { name: "tools", sizes: [10, 10_000], job: workload },
  {
    name: "rules on a tool",
    sizes: [10, 1000],
    job: (size) =>
      job(
        { name: { type: "str" }, amount: { type: "int" } },
        numbered(size, (index) => `args.name.startsWith("n${index}-") && args.amount > ${index}`),
        numbered(20, (index) => ({ name: `item ${index}`, amount: index })),
      ),
  },
  { name: "entries of an allow-list", sizes: [10, 10_000], job: (size) => allowList(size, 1) },
  { name: "entries, shared by 100 tools", sizes: [10, 10_000], job: (size) => allowList(size, 100) },
  {
    name: "bytes of an argument",
    sizes: [10_000, 1_000_000],
    job: (size) => {
      const conditions = ['args.body.contains("password")', 'args.body.matches("AKIA[0-9A-Z]{16}")'];
      return job({ body: { type: "str" } }, conditions, [{ body: "some text\n".repeat(size / 10) }]);
    },
  },
  {
    name: "addresses of a list",
    sizes: [100, 10_000],
    job: (size) =>
      job(
        { to: { type: "list", items: "email" } },
        ['args.to.exists(a, a.domain != "acme.test")'],
        [{ to: numbered(size, (index) => `user${index}@acme.test`) }],
      ),
  },
  { name: "rules on a url, email and path", sizes: [1, 30], job: parsedParams },
  {
    name: "commands of a shell line",
    sizes: [3, 300],
    job: (size) =>
      job(
        { line: { type: "shell" } },
        ["args.line.opaque", ...numbered(10, (index) => `args.line.commands.exists(c, c.name == "tool${index}")`)],
        // Two lines, since the last that was parsed is remembered.
        ["src", "lib"].map((folder) => ({
          line: numbered(size, (at) => `grep -n todo ${folder}/${at}.ts`).join(" && "),
        })),
      ),
  },
];

/** Everyday calls of a coding agent, for manifests/packs/coding.yaml. They are only judged, never run. */
export const CODING_REQUESTS: readonly unknown[] = [
  { tool: "Bash", args: { command: "git status && npm test 2>&1 | tail -20" } },
  { tool: "Bash", args: { command: "grep -rn todo src > notes.txt" } },
  { tool: "Read", args: { file_path: "src/index.ts" } },
  { tool: "Write", args: { file_path: "src/new.ts", content: "export {};\n" } },
  { tool: "WebFetch", args: { url: "https://docs.acme.test/guide", prompt: "Summarise it" } },
].map((call) => ({ ...call, context: CONTEXT }));
