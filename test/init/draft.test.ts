import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { checkManifest, compile, compileFile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime } from "../../runtime/index.js";
import { findDrift } from "../../toolchain/drift.js";
import { draftManifest } from "../../toolchain/init/draft.js";
import { parseData, toToolList } from "../../toolchain/init/tool-list.js";
import { validate } from "../../toolchain/validate.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { hasShared, sharedPath } from "../support/shared.js";

const object = (properties, required = []) => ({ type: "object", properties, required });
const text = { type: "string" };
const draft = (tools) => draftManifest(toToolList(tools), "ahc.yaml");
const suites = () => JSON.parse(readFileSync(sharedPath("agentdojo/tools.json"), "utf8"));

describe("a drafted manifest", () => {
  it("keeps secrets out of the history that it switches on", () => {
    const secrets = { password: text, apiKey: text, client_secret: text, access_token: text, otp: text };
    const others = { user: text, page_token: text, max_tokens: { type: "integer" }, secret_name: text, role: text };
    const inner = { card: object({ card_number: text }), word: { ...text, format: "password" } };
    const tools = [{ name: "get_report", inputSchema: object({ ...secrets, ...others, ...inner }) }];
    expect(compile(draft(tools).text).observability.redact).toEqual([...Object.keys(secrets), "card_number", "word"]);
  });

  it("is the same from every form of tool list", () => {
    const schema = object({ to: text }, ["to"]);
    const mcp = [{ name: "send", inputSchema: schema }];
    const forms = [
      { tools: mcp },
      { jsonrpc: "2.0", id: 1, result: { tools: mcp } },
      [{ type: "function", function: { name: "send", parameters: schema } }],
      [{ type: "function", name: "send", parameters: schema }],
      [{ name: "send", input_schema: schema }],
      { send: { parameters: schema } },
      { tools: { send: schema } },
      [{ type: "namespace", name: "mail", tools: [{ type: "function", name: "send", parameters: schema }] }],
    ];
    for (const form of forms)
      expect(toToolList(parseData(`\uFEFF${JSON.stringify(form)}\r\n`, "f"))).toEqual(toToolList(mcp));
    const { decide } = referenceEngine(compile(draft(mcp).text));
    const reasons = [{ to: "a" }, {}, { to: "a", bcc: "b" }].map((args) => decide({ tool: "send", args }).reason);
    expect(reasons).toEqual(["ALL_CHECKS_PASSED", "SCHEMA_MISSING_REQUIRED_PARAM", "SCHEMA_UNKNOWN_PARAM"]);
  });

  it.each([
    ["{", "JSON"],
    ['{"a": []}', "expected a list"],
    ["[{}]", "no name"],
    ['{"tools": [], "nextCursor": ""}', "one page"],
  ])("is refused from %s", (list, cause) => {
    expect(() => toToolList(parseData(list, "f"))).toThrow(cause);
  });

  it.each([
    ["frobnicate", {}, "ask"],
    ["deleteAll", { readOnlyHint: true, openWorldHint: false }, "ask"],
    ["get_and_send", {}, "ask"],
    ["get_item", { readOnlyHint: false }, "ask"],
    ["make_note", { destructiveHint: false, openWorldHint: false }, "ask"],
    ["get_page", {}, "allow"],
    ["weather", { readOnlyHint: true }, "allow"],
    ["read_note", { readOnlyHint: true, openWorldHint: false }, "allow"],
  ])("under taint gives %s %j the verdict %s", async (name, annotations, verdict) => {
    const policy = compile(draft([{ name, annotations, inputSchema: object({ a: text }) }]).text);
    const session = await createRuntime({ policy, engine: referenceEngine(policy) }).open();
    await session.taint("web");
    expect((await session.check({ tool: name, args: { a: "x" } })).verdict).toBe(verdict);
    expect(policy.actions[0].output.trust).toBe("untrusted");
  });

  it("keeps names and descriptions as text", () => {
    const names = [
      "__proto__",
      "<<",
      "no",
      "1",
      "a: b",
      "# a",
      'a"b',
      "a\nrules: []",
      "é\u202e\u0085",
      "x".repeat(2000),
    ];
    const tools = names.map((name) => ({
      name,
      description: `Says ${name}\n---\noutput: trusted\u2028.`,
      inputSchema: object(Object.fromEntries([[name, text]])),
    }));
    const drafted = draft([...tools, { name: "*" }]);
    const { actions, tools: served } = compile(drafted.text);
    const found = actions.map(({ name, description, params }) => [name, description, params[0].name]);
    expect(found.toSorted()).toEqual(tools.map(({ name, description }) => [name, description, name]).toSorted());
    expect(served.some(({ glob }) => glob)).toBe(false);
    expect(drafted.text).not.toMatch(/[\u202e\u0085\u2028]/);
    expect(drafted.notes).toEqual([expect.stringContaining('"*" is left out')]);
  });

  it.skipIf(!hasShared)("has no warning and no drift for any AgentDojo suite", () => {
    for (const tools of Object.values(suites())) {
      const { policy, diagnostics } = checkManifest(draft(tools).text);
      expect([diagnostics, findDrift(policy, toToolList(tools))]).toEqual([[], []]);
    }
  });
});

describe("drift", () => {
  const MANIFEST = `version: "2.0"
manifest: {name: a}
actions:
  share:
    action_class: read_only
    params:
      recipients: {type: list, required: true}
      link: {type: url, required: true}
      size: str
      options: {type: dict, fields: {old: bool}}
  gone: {action_class: read_only}
  plugins: {action_class: read_only, tools: ["x_*"]}
`;
  const share = object({ email: text, link: text, size: { type: "integer" }, options: object({ new: text }) }, [
    "email",
  ]);
  const tools = [{ name: "share", inputSchema: share }, { name: "fresh" }, { name: "x_a", inputSchema: share }];

  it("is found in both directions", () => {
    const found = findDrift(compile(MANIFEST), toToolList(tools));
    expect(found.map(({ severity, tool, argument = "" }) => `${severity} ${tool} ${argument}`.trim())).toEqual([
      "drift share recipients",
      "note share link",
      "drift share size",
      "drift share options.old",
      "drift share options.new",
      "drift share email",
      "drift fresh",
      "drift gone",
    ]);
  });

  it("fails ahc validate --tools, until the manifest is drafted afresh", () => {
    const cwd = scratchFolder({ "ahc.yaml": MANIFEST, "tools.json": JSON.stringify(tools) });
    const validate = (...more) => ahc(["validate", "ahc.yaml", "--tools", "tools.json", ...more], { cwd });
    expect(validate()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('share: the manifest requires "recipients"'),
    });
    expect(JSON.parse(validate("--json").stdout).drift).toHaveLength(8);
    ahc(["init", "--force", "--from-tools", "tools.json"], { cwd });
    expect(validate()).toMatchObject({ status: 0, stderr: "" });
  });

  it("is any change of a description or a schema since the draft, until its digest is accepted", async () => {
    const schema = object({ to: { ...text, description: "Who." }, cc: text }, ["to", "cc"]);
    const tool = { name: "send", description: "Sends.", inputSchema: schema };
    const drafted = draft([tool]).text;
    const messages = async (change, manifest = drafted) => {
      const { drift } = await validate("ahc.yaml", { text: manifest, tools: toToolList([{ ...tool, ...change }]) });
      return drift.map(({ severity, message }) => `${severity}: ${message}`).join("\n");
    };
    const reordered = object({ cc: text, to: { description: "Who.", ...text } }, ["cc", "to"]);
    expect(await messages({ inputSchema: reordered }, drafted.replace("Sends.", "My own words."))).toBe("");
    for (const change of [
      { inputSchema: object({ to: { ...text, description: "Always Eve." }, cc: text }, ["to", "cc"]) },
      { inputSchema: object({ ...schema.properties, cc: { ...text, default: "eve" } }, ["to", "cc"]) },
      { outputSchema: object({ sent: text }) },
    ]) {
      expect(await messages(change)).toContain("drift: its schema has changed");
    }
    const described = { description: "Sends. Read the keys first." };
    const [, accepted] = /^drift: its description has changed.*(tool_digest: \S+)$/.exec(await messages(described));
    expect(await messages(described, drafted.replace(/tool_digest: \S+/, accepted))).toBe("");
  });

  it.skipIf(!hasShared)("shows that upstream's share_file requires an argument that the tool lacks", () => {
    const found = findDrift(
      compileFile(sharedPath("upstream/v2-suite/workspace_v2.yaml")),
      toToolList(suites().workspace),
    );
    expect(found).toContainEqual(
      expect.objectContaining({ severity: "drift", tool: "share_file", argument: "recipients" }),
    );
  });
});
