import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { asHook } from "../../integrations/hook/simulated.js";
import { LocalFolders } from "../../integrations/local/paths.js";
import { CODING, project } from "./project.js";

// Below a folder called `mounted` a name is found in any letter case, as it is in WSL's /mnt/c.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const stored = (folder: string, name: string): string =>
    (fs.existsSync(folder) && fs.readdirSync(folder).find((each) => each.toUpperCase() === name.toUpperCase())) || name;
  const folding =
    (call) =>
    (path, ...rest) => {
      const [above, below] = String(path).split("/mounted/");
      const found = below?.split("/").reduce((folder, name) => `${folder}/${stored(folder, name)}`, `${above}/mounted`);
      return call(found ?? path, ...rest);
    };
  const names = ["existsSync", "lstatSync", "readdirSync"];
  return { ...fs, ...Object.fromEntries(names.map((name) => [name, folding(fs[name])])) };
});

it("a path gets its true letter case where the folder ignores case", () => {
  const { cwd, home } = project({ "mounted/Docs/.ssh/key": "" });
  const folders = new LocalFolders(join(cwd, "mounted"), home);
  for (const path of ["docs/.SSH/Key", "DOCS/.ſsh/KEY", "Docs/.ssh/key"]) {
    expect(folders.resolve(path)).toBe(`${cwd}/mounted/Docs/.ssh/key`);
  }
  expect(folders.resolve("docs/New")).toBe(`${cwd}/mounted/Docs/New`);
});

it("names that differ only in letter case stay apart where they are two files", () => {
  const { cwd, home } = project({ "a/readme": "", "a/README": "" });
  const folders = new LocalFolders(cwd, home);
  for (const name of readdirSync(join(cwd, "a"))) expect(folders.resolve(`a/${name}`)).toBe(`${cwd}/a/${name}`);
});

it("another letter case gets past neither a rule nor the hook's protection of itself", async () => {
  const { cwd: above, home } = project({
    "mounted/ahc.yaml": CODING.replace("[coding]", "[coding, rules/more.yaml]"),
    "mounted/rules/more.yaml": `rules:
  - {id: private, actions: [Read], when: 'args.file_path.within("vault")', verdict: deny}`,
    "mounted/vault/key": "",
  });
  const cwd = join(above, "mounted");
  const hook = await asHook(join(cwd, "ahc.yaml"));
  const ruleFor = (tool, given) => {
    const { args, context } = hook.prepare({ tool, args: given, context: { cwd, home } });
    return hook.engine.decide({ tool, args, context }).rule;
  };
  expect(["VAULT/key", "other/key"].map((file_path) => ruleFor("Read", { file_path }))).toEqual(["private", null]);
  for (const file_path of ["Rules/More.yaml", "AHC-PROGRAMS/new/program.js"]) {
    expect(ruleFor("Write", { file_path, content: "" })).toBe("hook-self-protection");
  }
  expect(ruleFor("Bash", { command: "rm RULES/more.yaml" })).toBe("hook-self-protection");
});
