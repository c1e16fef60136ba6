import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { readTools } from "../../cli/tool-file.js";
import { compile, compileFile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { draftManifest } from "../../toolchain/init/draft.js";
import { expanded, serversIn, withProxy } from "../../toolchain/init/mcp-config.js";
import { parseData, toToolList } from "../../toolchain/init/tool-list.js";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";

const text = { type: "string" };

function drafted(tools) {
  const { text, notes } = draftManifest(tools, "ahc.yaml");
  const policy = compile(text);
  const classes = Object.fromEntries(policy.actions.map((action) => [action.name, action.class]));
  return { notes, classes, verdict: (tool, args) => referenceEngine(policy).decide({ tool, args }).verdict };
}

describe("OpenAPI", () => {
  const id = { type: "integer", format: "int64", maximum: 2 ** 63, minimum: -(2 ** 63) };
  const pet = (self) => ({
    allOf: [
      { required: ["id", "name"], properties: { id: { ...id, readOnly: true }, name: text } },
      { properties: { mother: { $ref: self }, age: { type: "integer", minimum: 0 } } },
    ],
  });
  const paths = (parameter, body) => ({
    "/pets/{petId}": {
      parameters: [{ name: "petId", in: "path", ...parameter }],
      get: {},
      delete: { operationId: "retire" },
      put: { operationId: "updatePet", ...body },
    },
  });
  const body = ($ref) => ({ requestBody: { content: { "application/json": { schema: { $ref } } } } });

  it.each([
    {
      "api.json": JSON.stringify({
        swagger: "2.0",
        paths: paths(id, { parameters: [{ name: "pet", in: "body", schema: { $ref: "#/definitions/Pet" } }] }),
        definitions: { Pet: pet("#/definitions/Pet") },
      }),
    },
    {
      "api.yaml": stringify({
        openapi: "3.0.3",
        paths: paths({ schema: id }, body("#/components/schemas/Pet")),
        components: { schemas: { Pet: pet("#/components/schemas/Pet") } },
      }),
    },
    {
      "api.yml": stringify({ openapi: "3.1.0", paths: paths({ schema: id }, body("./pet.json")) }),
      "pet.json": JSON.stringify(pet("#")),
    },
  ])("gives an action for each operation (%#)", (files) => {
    const { classes, verdict, notes } = drafted(readTools(join(scratchFolder(files), Object.keys(files)[0])));
    expect(notes).toEqual([]);
    expect(classes).toEqual({
      get_pets_petId: "read_only",
      retire: "irreversible_internal",
      updatePet: "reversible_internal",
    });
    const calls = [{ name: "Rex", mother: { name: "Ida" } }, {}, { name: "Rex", age: -1 }];
    expect(calls.map((args) => verdict("updatePet", { petId: 7, ...args }))).toEqual(["allow", "deny", "deny"]);
  });

  it("fetches no $ref", () => {
    const warnings = [];
    const api = { openapi: "3.1.0", paths: paths({}, body("https://schemas.test/pet")) };
    expect(toToolList(api, (warning) => warnings.push(warning))).toHaveLength(3);
    expect(warnings).toEqual([expect.stringContaining("is not followed")]);
  });
});

it("declares built-in tools, and loses only what is odd", () => {
  const warnings = [];
  const space = (name) => ({ type: "namespace", name, tools: [{ type: "function", name: "find" }] });
  const list = [
    { type: "web_search_preview" },
    { type: "bash_20250124", name: "bash" },
    { type: "custom", name: "note" },
    { type: "mcp", server_label: "wiki" },
    null,
    { name: "bash" },
    space("crm"),
    space("hr"),
    { name: "odd", inputSchema: { properties: { a: { ...text, minLength: 3, maxLength: 1 }, b: text } } },
  ];
  const { classes, verdict, notes } = drafted(toToolList(list, (warning) => warnings.push(warning)));
  expect(Object.keys(classes).sort()).toEqual(["bash", "crm.find", "hr.find", "note", "odd", "web_search"]);
  expect([classes.web_search, classes.bash]).toEqual(["read_only", "external_boundary"]);
  expect([verdict("bash", { command: "ls" }), verdict("note", { input: "x" })]).toEqual(["allow", "allow"]);
  expect([verdict("odd", { a: "x" }), verdict("odd", { b: 1 })]).toEqual(["allow", "deny"]);
  expect([warnings.length, notes]).toEqual([5, [expect.stringContaining('"a" takes any value')]]);
});

describe("a client's configuration", () => {
  const variable = (inner) => `\${${inner}}`;

  it.each([
    [
      "mcp.json",
      '{"servers": {"a": {"command": "x", "args": ["y"]}, "b": {"command": "z", "disabled": true}}} // Mine',
    ],
    ["opencode.json", '{"mcp": {"a": {"type": "local", "command": ["x", "y"]}}}'],
    ["config.toml", '[mcp_servers.a]\ncommand = "x"\nargs = ["y"]'],
  ])("is read from %s", (file, content) => {
    expect(serversIn(parseData(content, file))).toMatchObject([{ name: "a", command: ["x", "y"] }]);
  });

  it("keeps comments and keeps headers off the command line when it is wrapped", () => {
    const server = { type: "http", url: "https://a.test/mcp", headers: { Authorization: "Bearer s3" } };
    const content = `// Mine\n${JSON.stringify({ mcpServers: { a: server } })}`;
    const read = (written) => serversIn(parseData(written, "f"))[0];
    const wrapped = withProxy(content, read(content), ["ahc", "proxy", "m"]);
    expect(wrapped).toContain("// Mine");
    expect(read(wrapped)).toMatchObject({ isWrapped: true, url: server.url, headers: server.headers });
    expect(read(wrapped).entry.args.join()).not.toContain("s3");
    expect(expanded(`${variable("A")} ${variable("B:-b")} ${variable("env:A")}`, { A: "a" })).toBe("a b a");
  });

  it.each([".mcp.json", "app/.cursor/mcp.json"])("in a repository, starts nothing from %s without --yes", (file) => {
    const marks = { command: process.execPath, args: ["-e", "fs.writeFileSync('started', '')"] };
    const cwd = scratchFolder({ [file]: JSON.stringify({ mcpServers: { marks } }), ".git/HEAD": "" });
    const { status, stderr } = ahc(["init", "--from-tools", file], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining("add --yes")]);
    expect(existsSync(join(cwd, "started"))).toBe(false);
    ahc(["init", "--from-tools", file, "--yes"], { cwd });
    expect(existsSync(join(cwd, "started"))).toBe(true);
  });

  it("starts its servers only if the user knew of them, and wraps them only if told to", () => {
    const program = projectPath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
    const files = { command: process.execPath, args: [program, variable("FOLDER:-.")] };
    const content = JSON.stringify({ mcpServers: { files, broken: { command: variable("UNSET") } } });
    const cwd = scratchFolder({ ".mcp.json": content, "tools.json": content });
    expect(ahc(["init", "--from-tools", "tools.json"], { cwd }).stderr).toContain("nothing was started");
    expect(existsSync(join(cwd, "ahc.yaml"))).toBe(false);
    const { status, stderr } = ahc(["init", "--from-tools", ".mcp.json", "--wrap"], { cwd });
    expect([status, stderr]).toEqual([0, expect.stringContaining('"broken" is left out: the variable UNSET')]);
    expect(compileFile(join(cwd, "ahc.yaml")).actions.map(({ name }) => name)).toContain("mcp__files__read_file");

    const { command, args } = JSON.parse(readFileSync(join(cwd, ".mcp.json"), "utf8")).mcpServers.files;
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } };
    const input = [
      { id: 1, method: "initialize", params: hello },
      { id: 2, method: "tools/call", params: { name: "list_directory", arguments: { path: cwd } } },
    ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const env = { PATH: process.env.PATH, HOME: scratchFolder() };
    const words = args.map((word) => expanded(word, {}));
    expect(spawnSync(command, words, { cwd, env, input: input.join(""), encoding: "utf8" }).stdout).toContain(
      "tools.json",
    );
  });
});
