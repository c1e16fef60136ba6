import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { compile } from "../../compiler/index.js";
import { LinkedFolders } from "../../integrations/local/linked-folders.js";
import { callPreparer } from "../../integrations/local/local-call.js";
import { LocalFolders } from "../../integrations/local/paths.js";
import { withRealPaths } from "../../integrations/local/shell-paths.js";
import { parseShell } from "../../parsed/shell/parse.js";
import { createRuntime } from "../../runtime/index.js";
import { CODING, project } from "../hook/project.js";
import { scratchFolder } from "../support/cli.js";

/** Each rule is on a tool of its own, named by its index. */
function policyOf(rules) {
  const params = { p: { type: "path", required: true }, line: "shell" };
  return compile(
    JSON.stringify({
      version: "2.0",
      context: {
        folder: { type: "path", required: true },
        folders: { type: "list", items: "path" },
        byTeam: { type: "map", values: "path" },
      },
      actions: Object.fromEntries(rules.map((_, index) => [`t${index}`, { action_class: "read_only", params }])),
      rules: rules.map((rule, index) => ({ id: `r${index}`, actions: [`t${index}`], verdict: "deny", ...rule })),
    }),
  );
}

test.each(["reference", "typescript", "cedar", "datalog", "rego"])(
  "%s takes both spellings of a path for one",
  async (backend) => {
    const conditions = [
      'args.p == "/h/café/a"',
      'args.p in ["/h/café/a", "/b"]',
      'args.p.within("~/café")',
      'args.p.startsWith("/h/café/")',
      'args.p.contains("café")',
      'args.p.glob("**/café/*")',
      'args.p.glob("~/café/*")',
      'args.p.matches("/café/")',
      'args.p.relative == "café/a"',
      'args.p.lowerAscii().endsWith("café/a")',
      'has(args.line) && args.line.commands.exists(c, c.paths.exists(p, p.within("/h/café")))',
    ];
    const rules = ["NFC", "NFD"].flatMap((form) => conditions.map((when) => ({ when: when.normalize(form) })));
    const { decide } = await loadEngine(policyOf(rules), backend);
    const reasons = (p) =>
      rules.map(
        (_, index) =>
          decide({ tool: `t${index}`, args: { p, line: `cat ${p}` }, context: { cwd: "/h", home: "/h" } }).reason,
      );
    for (const form of ["NFC", "NFD"])
      expect(reasons("café/a".normalize(form))).toEqual(rules.map(() => "RULE_MATCHED"));
    expect(reasons("cafe/a")).toEqual(rules.map(() => "ALL_CHECKS_PASSED"));
  },
);

describe("a rule on a folder that is a link", () => {
  const runAs = (user) => vi.spyOn(process, "geteuid").mockReturnValue(user);
  afterEach(() => vi.restoreAllMocks());

  /** In `root`, which is also home, `etc` leads to `private/etc`, and so does `work/etc`. */
  async function machine(ruleFor) {
    const root = realpathSync(scratchFolder({ "private/etc/key": "", "work/a": "", "other/key": "" }));
    for (const link of ["etc", "work/etc"]) symlinkSync(join(root, "private/etc"), join(root, link));
    const policy = policyOf(ruleFor(root));
    const folders = { cwd: join(root, "work"), home: root };
    const context = {
      folder: join(root, "etc"),
      folders: [join(root, "etc")],
      byTeam: { ops: join(root, "work/etc") },
    };
    const session = await createRuntime({ policy, engine: await loadEngine(policy, "reference") }).open({ context });
    const prepare = async (tool, args) => callPreparer(policy, folders)(tool, args, await session.context());
    const verdict = async (path) => (await session.check((await prepare("t0", { p: join(root, path) })).call)).verdict;
    return { root, policy, session, prepare, folders: new LocalFolders(folders.cwd, root), verdict };
  }

  test.each([
    'args.p.within("ROOT/etc")',
    'args.p.within("~/etc")',
    'args.p.within("etc")',
    'args.p == "ROOT/etc/key"',
    'args.p in ["ROOT/etc/key", "/b"]',
    'args.p.startsWith("ROOT/etc/")',
    'args.p.glob("ROOT/etc/**")',
    'args.p.glob("~/etc/*")',
    'args.p.matches("^ROOT/etc/")',
    'args.p.relative.startsWith("etc/")',
  ])("holds by either way to it: %s", async (when) => {
    const { verdict } = await machine((root) => [{ when: when.replace("ROOT", root) }]);
    expect([await verdict("etc/key"), await verdict("private/etc/key"), await verdict("other/key")]).toEqual([
      "deny",
      "deny",
      "allow",
    ]);
  });

  test.each(["ROOT/etc", "~/etc", "etc"])(
    "lets nothing through by a link that the agent could make: %s",
    async (folder) => {
      const { verdict } = await machine((root) => [{ unless: `args.p.within("${folder.replace("ROOT", root)}")` }]);
      for (const user of [0, 1000]) {
        runAs(user);
        expect([await verdict("etc/key"), await verdict("work/etc/key")]).toEqual(["deny", "deny"]);
      }
    },
  );

  const systemLink = ["/tmp", "/bin"].find((folder) => realpathSync(folder) !== folder);
  test.skipIf(!systemLink)("lets calls through by a link of the system's, unless the agent is root", async () => {
    const unless = `args.p.within("${systemLink}")`;
    const check = async (rules, user) => {
      runAs(user);
      const { session, prepare } = await machine(() => rules);
      return (await session.check((await prepare("t0", { p: `${systemLink}/a` })).call)).verdict;
    };
    expect(await check([{ unless }], 1000)).toBe("allow");
    expect(await check([{ unless }], 0)).toBe("deny");
    expect(await check([{ unless }, { when: `args.p.within("${realpathSync(systemLink)}")` }], 1000)).toBe("deny");
  });

  test.each([
    "args.p.within(context.folder)",
    "context.folders.exists(f, args.p.within(f))",
    "has(context.byTeam) && context.byTeam.exists(team, f, args.p.within(f))",
  ])("holds where the context names it: %s", async (when) => {
    const { verdict } = await machine(() => [{ when }]);
    expect([await verdict("private/etc/key"), await verdict("other/key")]).toEqual(["deny", "allow"]);
  });

  test("holds in a shell line, where a link with a decomposed name is followed too", async () => {
    const when = 'has(args.line) && args.line.commands.exists(c, c.paths.exists(p, p.within("~/etc")))';
    const { root, policy, folders } = await machine(() => [{ when }]);
    const name = "café".normalize("NFD");
    mkdirSync(join(root, "work", name));
    symlinkSync(join(root, "private/etc/key"), join(root, "work", name, name));
    const line = withRealPaths(
      parseShell(`cd ${name} && cat ${name}`, folders.context),
      folders,
      new LinkedFolders(policy),
    );
    expect(line.commands[1].paths.map(({ text }) => text)).toContain(join(root, "etc/key"));
  });
});

test("the hook sees through a linked folder of secrets", () => {
  const { home, cwd, call, bash } = project({ "ahc.yaml": CODING, "dotfiles/keys/work": "", "a.txt": "" });
  symlinkSync(join(cwd, "dotfiles/keys"), join(home, ".ssh"));
  expect(call("Read", { file_path: join(home, ".ssh/work") }).verdict).not.toBe("allow");
  expect(bash("cat dotfiles/keys/work").verdict).not.toBe("allow");
  expect(call("Read", { file_path: join(cwd, "a.txt") }).verdict).toBe("allow");
});
