// Times what `ahc proxy` adds to a call of the real filesystem server: npm run bench -- proxy

import { writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { AHC, scratchManifest } from "./scratch.js";
import { median, quantile, takeTurns, timeEach } from "./timing.js";
import { printTable } from "./units.js";

const CALLS_A_ROUND = 50;
const MANIFEST = `
version: "2.0"
manifest: {name: files}
actions:
  read_text_file: {action_class: read_only, params: {path: {type: path, required: true}}}
rules:
  - {id: inside, unless: args.path.within(context.cwd), verdict: deny}
`;

const folder = dirname(scratchManifest(MANIFEST));
const path = join(folder, "note.txt");
writeFileSync(path, "Orders ship on Mondays. Write to help@acme.test about any that is late.\n".repeat(4));
const server = [resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), folder];
const proxied = (...flags: string[]): string[] => [
  AHC,
  "proxy",
  "ahc.yaml",
  ...flags,
  "--",
  process.execPath,
  ...server,
];

async function connect(args: string[], mode: "legacy" | "auto" = "legacy"): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  const env = { HOME: folder };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: folder, env, stderr: "ignore" }),
  );
  return client;
}

function timeCalls(client: Client): Promise<number[]> {
  return timeEach(CALLS_A_ROUND, async () => {
    const result = await client.callTool({ name: "read_text_file", arguments: { path } });
    if (result.isError) throw new Error(JSON.stringify(result.content));
  });
}

const routes = {
  direct: await connect(server),
  default: await connect(proxied()),
  "--state": await connect(proxied("--state", "state")),
  "default, 2026 client": await connect(proxied(), "auto"),
};
const clients = Object.values(routes);
const rounds = await takeTurns(clients, { rounds: 60, warmUp: 10 }, timeCalls).finally(() =>
  Promise.all(clients.map((client) => client.close())),
);
const times = rounds.map((each) => each.flat());
printTable(
  times.map((own, index) => ({
    route: Object.keys(routes)[index],
    "median ms": median(own),
    "p99 ms": quantile(own, 0.99),
    "added to the median": median(own) - median(times[0] as number[]),
  })),
);
