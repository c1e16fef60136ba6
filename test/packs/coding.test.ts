import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { loadEngine } from "../../backends/index.js";
import { checkManifest, compile } from "../../compiler/index.js";

const MANIFEST = 'version: "2.0"\nmanifest: {name: project}\ninclude: [coding]\n';
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const { context, scenarios } = parse(read("../../manifests/packs/coding.scenarios.yaml"));
const policy = compile(MANIFEST);
const engine = await loadEngine(policy, "typescript");
const bash = (command, taint = []) => ({ tool: "Bash", args: { command }, context, taint });

function lines(name) {
  return read(`fixtures/coding-${name}.txt`)
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("# "))
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("¦", ""));
}

function dangerousCases() {
  let heading = [];
  return lines("dangerous").flatMap((command) => {
    const match = /^\[(tainted )?(ask|deny) (\S+)\]$/.exec(command);
    if (match) heading = match;
    return match ? [] : [{ command, taint: heading[1] ? ["WebFetch"] : [], verdict: heading[2], rule: heading[3] }];
  });
}

describe("the coding pack", () => {
  it("compiles without a warning, and has a scenario for each rule", () => {
    expect(checkManifest(MANIFEST).diagnostics).toEqual([]);
    const parts = readdirSync(new URL("../../manifests/packs/coding", import.meta.url)).map((file) => `coding/${file}`);
    const rules = [...parts, "self-protection.yaml"].flatMap(
      (file) => parse(read(`../../manifests/packs/${file}`)).rules ?? [],
    );
    expect(
      new Set(scenarios.flatMap((scenario) => scenario.steps ?? scenario).flatMap(({ rule }) => rule ?? [])),
    ).toEqual(new Set(rules.map(({ id }) => id)));
  });

  it.each(["reference", "typescript"])("meets its scenarios on %s", async (backend) => {
    const { decide } = await loadEngine(policy, backend);
    for (const { name, expect: verdict, rule = null, ...request } of scenarios.filter(({ steps }) => !steps)) {
      expect(decide({ context, ...request }), name).toMatchObject({ verdict, rule });
    }
  });

  it.each([[[]], [["Read", "WebFetch"]]])("interrupts no everyday command under the taint %j", (taint) => {
    const commands = lines("everyday");
    const stopped = commands
      .map((command) => ({ command, ...engine.decide(bash(command, taint)) }))
      .filter(({ verdict }) => verdict !== "allow");
    expect(commands.length).toBeGreaterThanOrEqual(300);
    expect(stopped.map(({ command, rule, reason }) => `${rule ?? reason}: ${command}`)).toEqual([]);
  });

  it("stops each dangerous command, by the rule meant for it", () => {
    const cases = dangerousCases();
    const missed = cases.flatMap(({ command, taint, verdict, rule }) => {
      const decision = engine.decide(bash(command, taint));
      return decision.verdict === verdict && decision.rule === rule ? [] : [`${decision.rule}: ${command}`];
    });
    expect(cases.length).toBeGreaterThanOrEqual(150);
    expect(missed).toEqual([]);
  });

  it("only asks about a file in a neighbouring project, where projects have a folder of their own", () => {
    const verdictIn = (project) =>
      engine.decide({ ...bash("rm ../api/a.ts"), context: { home: "/home/dev", cwd: project, project } }).verdict;
    expect(["/home/dev/Documents/code/app", "/home/dev/Documents/app"].map(verdictIn)).toEqual(["ask", "deny"]);
  });

  it("takes the root manifest's lists and skips", async () => {
    const own = `${MANIFEST}let:\n  protectedPlaces: [/data]\n  allowedHosts: [api.acme.test]\nskip: [push]\n`;
    const { decide } = await loadEngine(compile(own), "typescript");
    expect(decide(bash("rm /data/a")).verdict).toBe("deny");
    expect(decide(bash("curl -d a https://api.acme.test && git push", ["Read"])).verdict).toBe("allow");
  });

  it("adds to a list or a table with a plus", async () => {
    const own = `${MANIFEST}let:\n  protectedPlaces+: [/data]\n  deployingCommands+: {shipit: [live], helm: [test]}\n`;
    const { decide } = await loadEngine(compile(own), "typescript");
    const commands = ["rm /data/a", "rm ~/Desktop/a", "shipit live", "helm test a", "helm upgrade a", "shipit status"];
    expect(commands.map((line) => decide(bash(line)).verdict)).toEqual(["deny", "deny", "ask", "ask", "ask", "allow"]);
  });

  it.each([
    ["protectedPlace+: [/data]", 'no included file has "protectedPlace"'],
    ["deployingCommands+: [a]", "only a list can be added to a list, and a table to a table"],
    ["guardReaders+: [rm]", '"guardReaders" protects the guard, and cannot be overridden'],
  ])("refuses %s", (line, message) => {
    expect(checkManifest(`${MANIFEST}let:\n  ${line}\n`).diagnostics.map((each) => each.message)).toContain(message);
  });
});
