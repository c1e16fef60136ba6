import { existsSync } from "node:fs";
import { join } from "node:path";
import { getHeapStatistics } from "node:v8";
import { InvalidArgumentError } from "commander";
import { explaining } from "../../ir/attempt.js";
import type { Policy } from "../../ir/policy.js";
import { openState } from "../../runtime/folder.js";
import { auditLog } from "../../runtime/index.js";
import { locateState, logIn, type StateLocation, storeIn } from "../../runtime/location.js";
import { checkWeights, type Weights } from "../../runtime/routing/weights.js";
import { boundedMemory } from "../../server/bounded-memory.js";
import { loadManifest } from "../../server/manifest.js";
import type { RunningServer } from "../../server/server.js";
import type { ServedPolicies, ServiceOptions } from "../../server/service.js";
import { loadSecret, loadViewerToken, type Secret } from "../../server/tokens.js";
import type { WebhookOptions } from "../../server/webhook.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { readText } from "../manifest.js";
import { BACKEND, wholeNumber } from "../options.js";
import { readServed, untilSignal } from "../serving.js";
import { manifestState, type StateOptions, withStateOptions } from "../state.js";

const OPTIONS = [
  option("--port <number>", "0 for any that is free", wholeNumber(0, 65_535), 8484),
  option("--host <address>", "the address to listen on", address, "127.0.0.1"),
  option("--allow-host <names...>", "names that a Host header may have, as behind a proxy"),
  option("--max-sessions <number>", "how many may be open at once", wholeNumber(1, 1_000_000), 10_000),
  option("--memory", "keep the sessions in memory only, and log only to --audit").conflicts(["state", "redis"]),
  option(
    "--max-memory <MiB>",
    "with --memory, the most that all sessions hold (default: a quarter of Node's heap)",
    wholeNumber(1, 1_000_000),
  ),
  option("--console", "serve the web console too"),
  option("--edit", "let an operator change the manifest in the console").implies({ console: true }),
  option("--weights <file>", "route by what `ahc learn` wrote; a reload reads it again"),
  option("--shadow <manifest>", "also decide by this candidate, and never enforce it"),
  option("--webhook <url>", "announce each ask to this address").env("AHC_WEBHOOK_URL"),
  BACKEND,
];
type Options = ValuesOf<typeof OPTIONS> & StateOptions;

/** Where the server keeps its sessions and its log. `keptIn` and `logFile` are for the greeting. */
type Keeping = Pick<ServiceOptions, "store" | "audit" | "isFull"> & { keptIn: string; logFile?: string };
/** One of the manifests of a server. */
type Tenant = ServiceOptions & Keeping & { readonly agent: Secret };

/** `name` is given where a server has several manifests. Each then has a place of its own within the one named. */
function locate(manifest: string, name: string | undefined, options: Options): StateLocation {
  const own = manifestState("serve", manifest);
  const location = locateState(options, process.env, own);
  const { folder = own, redis } = location;
  if (name === undefined) return location;
  if (folder !== own && existsSync(storeIn(folder))) {
    throw new Error(`${folder} holds the state of one manifest. Move all that is in it to ${join(folder, "NAME")}`);
  }
  const within = folder === own ? own : join(folder, name);
  return {
    folder: within,
    audit: logIn(within),
    redis: redis && { ...redis, prefix: `${redis.prefix ?? "ahc"}.${name}` },
  };
}

async function durably(location: StateLocation): Promise<Keeping> {
  const keptIn = location.redis ? "Redis" : (location.folder as string);
  return { ...(await openState(location)), keptIn, logFile: location.audit };
}

function inMemory({ audit, maxMemory }: Options, shares: number): Keeping {
  const total = maxMemory === undefined ? getHeapStatistics().heap_size_limit / 4 : maxMemory * 2 ** 20;
  const maxBytes = total / shares;
  const keptIn = `memory, up to ${Math.round(maxBytes / 2 ** 20)} MiB, until this process ends`;
  return { ...boundedMemory(maxBytes), audit: audit ? auditLog(audit) : undefined, keptIn, logFile: audit };
}

/** Node would take an empty address, as from an unset variable, for every interface. */
function address(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give an address.");
  return text;
}

/** The error never shows it, as such an address is often a secret. */
function webhookOf(url: string): WebhookOptions {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
    throw new Error("the webhook needs an http:// or https:// address, with no user or password in it");
  }
  return { url, secret: loadSecret("webhook.secret").value };
}

/** Their names, in a form that fits a folder and a variable. */
function namesOf(policies: readonly Policy[]): string[] {
  const names = policies.map(({ name }) =>
    name
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .replace(/^-|-$/g, ""),
  );
  if (new Set(names).size === names.length && !names.includes("")) return names;
  const given = policies.map(({ name }) => JSON.stringify(name)).join(", ");
  throw new Error(`each manifest needs a name of its own, in ASCII letters or digits. They are: ${given}`);
}

/** It says where the tokens are, and never what they are. */
function greeting({ url, isLoopback }: RunningServer, tenants: readonly Tenant[], hasWebhook: boolean): string[] {
  const source = ({ file, variable }: Secret): string => file ?? `$${variable}`;
  const viewer = loadViewerToken();
  const { agent } = tenants[0] as Tenant;
  const token = agent.file ? `$(cat '${agent.file.replaceAll("'", "'\\''")}')` : source(agent);
  return [
    `Listening on ${url}`,
    ...(isLoopback ? [] : ["Other machines can reach this address, and nothing is encrypted. Put TLS in front of it."]),
    ...tenants.flatMap(({ name, keptIn, logFile, agent }) => {
      const lines = [
        `Sessions are kept in ${keptIn}.`,
        logFile ? `Decisions are logged to ${logFile}.` : "Nothing is logged.",
        `Agent's token:    ${source(agent)}`,
      ];
      return name ? [`Manifest ${name}:`, ...lines.map((line) => `  ${line}`)] : lines;
    }),
    `Operator's token: ${source(loadSecret("operator.token"))}`,
    ...(viewer ? [`Viewer's token:   ${source(viewer)}`] : []),
    ...(hasWebhook ? [`Webhook's secret: ${source(loadSecret("webhook.secret"))}`] : []),
    `Description:      ${url}/openapi.json`,
    "Try:",
    `  curl ${url}/v1/decide -H "Authorization: Bearer ${token}" -d '{"tool": "NAME", "args": {}}'`,
  ];
}

function readWeights(file: string): Weights {
  const text = readText(file).replace(/^\uFEFF/, "");
  return explaining(file, () => checkWeights(JSON.parse(text)));
}

async function openTenants(manifests: readonly string[], options: Options): Promise<Tenant[]> {
  const { backend, shadow, maxSessions } = options;
  const isAlone = manifests.length === 1;
  if (options.maxMemory !== undefined && !options.memory) throw new Error("--max-memory goes with --memory");
  if (!isAlone && (shadow || options.audit)) throw new Error("--shadow and --audit go with one manifest");
  const read = (file: string): Promise<ServedPolicies> => readServed(file, backend);
  const withShadow = async (manifest: string, load: typeof read): Promise<ServedPolicies> => ({
    ...(await load(manifest)),
    shadow: shadow ? await load(shadow) : undefined,
    weights: options.weights ? readWeights(options.weights) : undefined,
  });
  const loaded = await Promise.all(manifests.map((manifest) => withShadow(manifest, read)));
  const names = isAlone ? [] : namesOf(loaded.map(({ policy }) => policy));
  const tenants: Tenant[] = [];
  for (const [index, manifest] of manifests.entries()) {
    const name = names[index];
    tenants.push({
      name,
      file: manifest,
      policies: loaded[index] as ServedPolicies,
      load: () => withShadow(manifest, (file) => loadManifest(file, backend)),
      backend,
      maxSessions,
      agent: loadSecret(name ? `${name}-agent.token` : "agent.token"),
      ...(options.memory ? inMemory(options, manifests.length) : await durably(locate(manifest, name, options))),
      log: (line) => console.error(`ahc: ${name ? `${name}: ` : ""}${line}`),
    });
  }
  return tenants;
}

async function serve(manifests: string[], options: Options): Promise<void> {
  const { host, port, allowHost } = options;
  const { startServer } = await import("../../server/server.js");
  const webhook = options.webhook ? webhookOf(options.webhook) : undefined;
  const [operator, viewer] = [loadSecret("operator.token").value, loadViewerToken()?.value];
  const tenants = await openTenants(manifests, options);
  const [first, ...others] = tenants as [Tenant, ...Tenant[]];
  const server = await startServer({
    ...first,
    tokens: { agent: first.agent.value, operator, viewer },
    others: others.map((tenant) => ({ ...tenant, agentToken: tenant.agent.value })),
    webhook,
    console: options.console ? { editing: options.edit === true, decides: true } : undefined,
    host,
    port,
    allowHosts: allowHost,
  });
  const link = options.console ? [`Open the console: ${server.signInLink()}`] : [];
  await untilSignal(server, greeting(server, tenants, webhook !== undefined).toSpliced(1, 0, ...link));
}

export const command = withStateOptions(defineCommand("serve", OPTIONS))
  .description("Serve sessions and decisions over HTTP, for agents in any language.")
  .argument("<manifests...>", "each with its own sessions and its own agent's token")
  .action(serve);
