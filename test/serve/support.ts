import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished } from "vitest";
import { describeRoutes } from "../../server/openapi.js";
import { AUTHORING_ROUTES, ROUTES } from "../../server/routes.js";
import { startServer } from "../../server/server.js";
import { load, SHOP } from "../runtime/support.js";
import { AHC } from "../support/cli.js";

export const AGENT = "the-agents-token-0123";
export const OPERATOR = "the-operators-token-0";
export const VIEWER = "the-viewers-token-012";

export const POLICY = `${SHOP}
  - {id: odd, actions: [refund], when: 'args.amount == 3', verdict: ask}
  - {id: seven, actions: [refund], when: 'args.amount == 7', verdict: ask, approvers: [lead, security]}
`;

const descriptionOf = (routes) => JSON.parse(JSON.stringify(describeRoutes(routes)));
export const description = descriptionOf(ROUTES);
/** That of a server with the console. */
const whole = descriptionOf([...ROUTES, ...AUTHORING_ROUTES]);
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(whole, "api");

/** The operations that have succeeded in this file. */
export const exercised = new Set();

function expectDescribed(method, path, response, body) {
  const [plain] = path.split("?");
  const template = whole.paths[plain] ? plain : plain.replace(/^(\/v1\/\w+\/)[^/]+/, "$1{id}");
  const operation = whole.paths[template]?.[method.toLowerCase()];
  const described = operation?.responses[response.status];
  if (operation) expect(described, `${response.status} for ${method} ${template}`).toBeDefined();
  if (response.ok) exercised.add(operation.operationId);
  if (operation && !described.content) return expect(body).toBe("");
  const type = response.headers.get("content-type").split(";")[0];
  const { $ref } = operation ? described.content[type].schema : { $ref: "#/components/schemas/Error" };
  if ($ref) expect(ajv.validate(`api${$ref}`, body) || ajv.errorsText()).toBe(true);
}

/** `send("POST /path", body)`. Every answer is held against the OpenAPI description. */
export function client(url, token) {
  return async (line, sent?, headers = {}) => {
    const [method, path] = line.split(" ");
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: sent instanceof Uint8Array || typeof sent === "string" ? sent : JSON.stringify(sent),
    });
    const text = await response.text();
    const body = response.headers.get("content-type") === "application/json" ? JSON.parse(text) : text;
    expectDescribed(method, path, response, body);
    return { status: response.status, headers: response.headers, body };
  };
}

export function clients(url, agentToken = AGENT, operatorToken = OPERATOR) {
  const agent = client(url, agentToken);
  const session = (id) => ({
    id,
    path: `/v1/sessions/${id}`,
    post: (verb, body?) => agent(`POST /v1/sessions/${id}/${verb}`, body),
    check: async (tool, args = {}) => (await agent(`POST /v1/sessions/${id}/check`, { tool, args })).body,
  });
  const open = async (options?) => session((await agent("POST /v1/sessions", options)).body.id);
  const decide = async (request) => (await agent("POST /v1/decide", request)).body;
  return { url, agent, operator: client(url, operatorToken), viewer: client(url, VIEWER), session, open, decide };
}

/** A server in this process, until the test ends. */
export async function serve(body = POLICY, options = {}) {
  const server = await startServer({
    policies: load(body),
    load: async () => load(body),
    tokens: { agent: AGENT, operator: OPERATOR, viewer: VIEWER },
    host: "127.0.0.1",
    port: 0,
    maxSessions: 100,
    log: () => {},
    ...options,
  });
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= server.close());
  onTestFinished(close);
  return { ...clients(server.url), server, close };
}

/** Follows `/v1/events`. `next` gives the next event of a name, or undefined once the stream is over. */
export async function follow(url, token, query = "", headers = {}) {
  const response = await fetch(`${url}/v1/events${query}`, {
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  expect(response.headers.get("content-type")).toBe("text/event-stream");
  exercised.add("events");
  const lines = createInterface({ input: Readable.fromWeb(response.body) })[Symbol.asyncIterator]();
  const next = async (name?) => {
    const fields = {};
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const [, key, value] = /^(\w*):? ?(.*)$/s.exec(line.value);
      fields[key] = key === "data" ? JSON.parse(value) : value;
      if (key === "data" && fields.event === (name ?? fields.event)) return fields;
    }
  };
  expect((await next()).event).toBe("ready");
  return { next };
}

/** Gathers a stream's text. `until` waits for it to match. */
export function gather(stream) {
  const seen = {
    text: "",
    async until(pattern) {
      await expect.poll(() => seen.text, { timeout: 60_000, interval: 10 }).toMatch(pattern);
      return seen.text;
    },
  };
  stream.on("data", (chunk) => {
    seen.text += chunk;
  });
  return seen;
}

/** A bare connection to a test's own server, which has been sent `text`. */
export function rawRequest(url, text) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  socket.write(text);
  return Object.assign(gather(socket), { socket });
}

export const head = (path, ...headers) =>
  [`POST ${path} HTTP/1.1`, "host: localhost", `authorization: Bearer ${AGENT}`, ...headers, "\r\n"].join("\r\n");

export const TOKENS = { AHC_AGENT_TOKEN: AGENT, AHC_OPERATOR_TOKEN: OPERATOR };
export const environment = (folder, more) => ({ PATH: process.env.PATH, XDG_STATE_HOME: folder, ...more });

/** The built command, on ahc.yaml in `folder`. `launcher` is a command that runs it. */
export async function command(folder, flags = [], env = TOKENS, launcher = []) {
  const [program, ...words] = [...launcher, process.execPath, AHC, "serve", "ahc.yaml", "--port", "0", ...flags];
  const child = spawn(program, words, {
    cwd: folder,
    env: environment(folder, env),
  });
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.kill("SIGKILL") && (await exited)));
  const [out, errors] = [gather(child.stdout), gather(child.stderr)];
  const [, url] = /^Listening on (\S+)/.exec(await out.until(/curl/));
  return { ...clients(url), child, exited, out, errors };
}
