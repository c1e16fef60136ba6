// Times what `ahc proxy` adds to a call of the real filesystem server: npm run bench -- proxy

import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { scratchFolder } from "./scratch.js";
import { quantile } from "./timing.js";

const WARM_UP_ROUNDS = 10;
const ROUNDS = 60;
const CALLS_A_ROUND = 50;
const MANIFEST = `
version: "2.0"
manifest: {name: files}
actions:
  read_text_file: {action_class: read_only, params: {path: {type: path, required: true}}}
rules:
  - {id: inside, unless: args.path.within(context.cwd), verdict: deny}
`;

const folder = scratchFolder();
const path = join(folder, "note.txt");
writeFileSync(join(folder, "ahc.yaml"), MANIFEST);
writeFileSync(path, "Orders ship on Mondays. Write to help@acme.test about any that is late.\n".repeat(4));
const server = [resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), folder];
const proxied = (...flags: string[]): string[] => [
  ...[resolve("dist/ahc.cjs"), "proxy", "ahc.yaml", ...flags],
  ...["--", process.execPath, ...server],
];

interface Lane {
  readonly name: string;
  readonly client: Client;
  readonly times: number[];
}

async function lane(name: string, args: string[], mode: "legacy" | "auto" = "legacy"): Promise<Lane> {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  const env = { HOME: folder };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: folder, env, stderr: "ignore" }),
  );
  return { name, client, times: [] };
}

const lanes = [
  await lane("direct", server),
  await lane("default", proxied()),
  await lane("--state", proxied("--state", "state")),
  await lane("default, 2026 client", proxied(), "auto"),
];
try {
  // The lanes take turns, so that a busy moment slows them alike.
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const { name, client, times } of lanes) {
      for (let call = 0; call < CALLS_A_ROUND; call++) {
        const start = performance.now();
        const result = await client.callTool({ name: "read_text_file", arguments: { path } });
        if (round >= 0) times.push(performance.now() - start);
        if (result.isError) throw new Error(`${name}: ${JSON.stringify(result.content)}`);
      }
    }
  }
} finally {
  await Promise.all(lanes.map(({ client }) => client.close()));
}

const direct = quantile(lanes[0]?.times ?? [], 0.5);
const rounded = (milliseconds: number): number => Number(milliseconds.toFixed(3));
console.table(
  lanes.map(({ name, times }) => ({
    route: name,
    "median ms": rounded(quantile(times, 0.5)),
    "p99 ms": rounded(quantile(times, 0.99)),
    "added to the median": rounded(quantile(times, 0.5) - direct),
  })),
);
