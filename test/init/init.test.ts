import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { compileFile } from "../../compiler/index.js";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";

function folderWith(files = {}) {
  const cwd = scratchFolder(files);
  return { cwd, run: (...args) => ahc(args, { cwd }), read: (name) => readFileSync(join(cwd, name), "utf8") };
}

describe("ahc init", () => {
  it("writes a starter with no warning that points at the schema, and replaces nothing unasked", () => {
    const { cwd, run, read } = folderWith();
    expect(run("init").status).toBe(0);
    expect(run("validate", "ahc.yaml", "--strict")).toMatchObject({ status: 0, stderr: "" });
    expect(existsSync(resolve(cwd, decodeURI(/\$schema=(.*)/.exec(read("ahc.yaml"))[1])))).toBe(true);
    writeFileSync(join(cwd, "ahc.yaml"), "mine");
    expect(run("init")).toMatchObject({ status: 2, stderr: expect.stringContaining("--force") });
    expect(read("ahc.yaml")).toBe("mine");
    expect(run("init", "--force").status).toBe(0);
    expect(read("ahc.yaml")).toContain("actions:");
  });

  it("drafts from the real filesystem server", () => {
    const { cwd, run } = folderWith();
    const server = projectPath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
    expect(run("init", "--from-mcp", "--", process.execPath, server, cwd).status).toBe(0);
    expect(run("validate", "ahc.yaml", "--strict").status).toBe(0);
    const classes = Object.fromEntries(
      compileFile(join(cwd, "ahc.yaml")).actions.map((each) => [each.name, each.class]),
    );
    expect(classes.read_text_file).toBe("read_only");
    for (const name of ["write_file", "edit_file", "move_file"]) expect(classes[name]).toMatch(/irreversible|external/);
  });

  it("takes every page, and gives up on a server that fails", () => {
    const { cwd, run } = folderWith();
    const server = [process.execPath, projectPath("test/init/server.mjs")];
    const failures = [
      [["--", ...server, "circle"], "circle"],
      [["--timeout", "0.3", "--", ...server, "mute"], "--timeout"],
      [["--", join(cwd, "absent")], "absent"],
      [[], "command"],
    ];
    for (const [words, cause] of failures) {
      expect(run("init", "--from-mcp", ...words)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    }
    expect(run("init", "--from-mcp", "--", ...server).status).toBe(0);
    expect(compileFile(join(cwd, "ahc.yaml")).actions.map(({ name }) => name)).toEqual([
      "page_first",
      "page_",
      "page_last",
    ]);
  });
});
