import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile } from "../../compiler/index.js";
import { LocalFolders, resolvePaths } from "../../integrations/local/paths.js";
import { project } from "./project.js";

function linked() {
  const { cwd, home } = project({ "a/b/File": "" });
  const links = { deep: "a/b", dangling: join(home, "none/x"), loop: "loop", self: "." };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  return { cwd, home, folders: new LocalFolders(join(cwd, "self"), home) };
}

describe("local paths", () => {
  it("follow links before `..`, also to what does not exist", () => {
    const { cwd, home, folders } = linked();
    expect(folders.context).toEqual({ cwd, home });
    expect(folders.argument("deep/../new")).toBe(`${cwd}/a/new`);
    expect(folders.argument("none/../deep/File/x")).toBe(`${cwd}/a/b/File/x`);
    expect(folders.argument("dangling/../y")).toBe(`${home}/none/y`);
    expect(folders.argument("~/../work/deep")).toBe(`${cwd}/a/b`);
    expect(folders.argument("../new", "deep")).toBe(`${cwd}/a/new`);
    expect(folders.resolve("a/b/file")).toBe(`${cwd}/a/b/${existsSync(`${cwd}/a/b/file`) ? "File" : "file"}`);
  });

  it("stay as written where that is true, and fail the schema gate where they cannot be resolved", () => {
    const { folders } = linked();
    for (const path of ["a/b/new", "file:///deep", "deep\\x", "~other/x"]) expect(folders.argument(path)).toBe(path);
    for (const path of ["loop/x", "x".repeat(5000)]) expect(folders.argument(path)).toBe("");
  });

  it("are resolved wherever they are declared, and nowhere else", () => {
    const { cwd, folders } = linked();
    const params = "{note: str, jobs: {type: list, items: {type: dict, fields: {to: {type: list, items: path}}}}}";
    const policy = compile(
      `version: "2.0"\nmanifest: {name: a}\nactions: {copy: {action_class: read_only, params: ${params}}}`,
    );
    const args = { note: "deep", jobs: [{ to: ["deep", 1] }, null] };
    expect(resolvePaths(policy, "copy", args, folders.argument)).toEqual({
      note: "deep",
      jobs: [{ to: [`${cwd}/a/b`, 1] }, null],
    });
    expect(args.jobs[0].to[0]).toBe("deep");
  });

  it.each([
    ["a\\b", "/c/work/a/b"],
    ["D:\\x\\..\\y. ", "/d/y"],
    ["\\\\?\\C:\\a::$DATA", "/c/a"],
    ["\\\\?\\UNC\\host\\share\\f", "/UNC/host/share/f"],
    ["~\\.ssh", "/c/Users/me/.ssh"],
  ])("convert the Windows form %s", (path, converted) => {
    expect(new LocalFolders("C:\\work", "C:\\Users\\me").argument(path)).toBe(converted);
  });
});
