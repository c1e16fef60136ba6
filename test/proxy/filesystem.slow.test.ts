import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { projectPath } from "../support/cli.js";
import { connect, textOf, workplace } from "./support.js";

const SERVER = projectPath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const MANIFEST = `
version: "2.0"
manifest: {name: files}
actions:
  read_text_file:
    action_class: read_only
    params: {path: {type: path, required: true}}
  write_file:
    action_class: irreversible_internal
    params: {path: {type: path, required: true}, content: {type: str, required: true}}
    output: neutral
  list_allowed_directories: {action_class: read_only, output: neutral}
rules:
  - id: open-folder
    actions: [read_text_file, write_file]
    unless: args.path.glob("/**/open/**")
    verdict: deny
`;

/** The server itself may touch the whole folder, so only the policy stands in the way. */
async function start(revision, { allowed = ["."], answers = () => ({}) } = {}) {
  const place = workplace({ "ahc.yaml": MANIFEST, "open/note.txt": "hello", "closed/inner/key.txt": "secret" });
  const at = (path) => join(place.cwd, path);
  const proxy = await connect(revision, ["--", process.execPath, SERVER, ...allowed], { place, answers: answers(at) });
  return { ...proxy, at };
}

describe.each(["old", "new"])("the filesystem server, for a client of the %s revision", (revision) => {
  test("a refused call never reaches it", async () => {
    const { client, call, at, place } = await start(revision);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names.sort()).toEqual(["list_allowed_directories", "read_text_file", "write_file"]);

    await call("write_file", { path: at("open/new.txt"), content: "one" });
    expect(await call("write_file", { path: at("closed/new.txt"), content: "x" })).toMatchObject({ isError: true });
    await expect(call("create_directory", { path: at("open/made") })).rejects.toMatchObject({ code: -32602 });
    expect((await call("read_text_file", { path: at("open/note.txt") })).structuredContent).toEqual({
      content: "hello",
    });
    expect(textOf(await call("write_file", { path: at("open/new.txt"), content: "two" }))).toContain("TAINT");

    expect(readFileSync(at("open/new.txt"), "utf8")).toBe("one");
    expect([existsSync(at("closed/new.txt")), existsSync(at("open/made"))]).toEqual([false, false]);
    await client.close();
    expect(place.audit().filter(({ event }) => event === "decision")).toHaveLength(5);
    expect(place.ahc(["audit", "verify", join(place.state, "audit.jsonl")]).status).toBe(0);
  });

  test("a symbolic link is judged by its target", async () => {
    const { call, at } = await start(revision);
    symlinkSync(at("closed/inner"), at("open/out"));
    symlinkSync(at("open"), at("closed/in"));
    for (const path of [`${at("open/out")}/key.txt`, `${at("open/out")}/../new.txt`, "open/out/new.txt"]) {
      expect(textOf(await call("write_file", { path, content: "x" }))).toContain("open-folder");
    }
    expect(readFileSync(at("closed/inner/key.txt"), "utf8")).toBe("secret");
    expect(textOf(await call("read_text_file", { path: at("closed/in/note.txt") }))).toBe("hello");
  });

  test("it acts on the file that was judged, wherever it would start a path itself", async () => {
    const { call, at } = await start(revision, { allowed: ["closed", "."] });
    symlinkSync(at("open"), at("closed/inner/in"));
    // This server would start the first in `closed`, and fold the second to `closed/inner/open`.
    await call("write_file", { path: "open/a.txt", content: "a" });
    await call("write_file", { path: `${at("closed/inner/in")}/../open/b.txt`, content: "b" });
    expect(["a", "b"].map((name) => readFileSync(at(`open/${name}.txt`), "utf8"))).toEqual(["a", "b"]);
  });

  test("it gets the client's roots", async () => {
    const answers = (at) => ({ roots: () => ({ roots: [{ uri: pathToFileURL(at("open")).href }] }) });
    const { call } = await start(revision, { answers });
    await expect.poll(async () => textOf(await call("list_allowed_directories"))).toMatch(/\/open$/);
  });
});

test("the server's tools cannot reach the proxy's own files", async () => {
  const open = 'version: "2.0"\nmanifest: {name: open}\nactions:\n  any: {tools: ["*"], action_class: read_only}\n';
  const place = workplace({ "ahc.yaml": open });
  const at = (path) => join(place.cwd, path);
  symlinkSync("ahc.yaml", at("alias"));
  const { call } = await connect("old", ["--state", "state", "--", process.execPath, SERVER, "."], { place });
  await call("write_file", { path: at("note.txt"), content: "ahc.yaml" });
  expect(textOf(await call("read_text_file", { path: at("ahc.yaml") }))).toBe(open);
  await call("write_file", { path: at("alias"), content: "" });
  await call("write_file", { path: at("state/audit.jsonl"), content: "" });
  await call("move_file", { source: at("state"), destination: at("old") });
  await call("read_text_file", { path: at(".local/state/ahc/audit.key") });
  expect(place.audit(at("state")).map(({ rule }) => rule)).toEqual([
    null,
    null,
    ...Array(4).fill("proxy-self-protection"),
  ]);
  expect(readFileSync(at("ahc.yaml"), "utf8")).toBe(open);
  expect(existsSync(at("note.txt"))).toBe(true);
});
