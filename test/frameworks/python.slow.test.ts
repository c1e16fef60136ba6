import { execFile, spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { AGENT, OPERATOR } from "../serve/support.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { hasConda, isCi, pythonTool, pythonWith } from "../support/programs.js";
import { EXAMPLE_OUTPUT, onServer, STOPPED_OUTPUT, scenarios } from "./scenarios.js";

const PYTHONPATH = ["clients/python", "examples/python"].map((folder) => projectPath(folder)).join(delimiter);
const env = { PATH: process.env.PATH, PYTHONPATH, PYTHONDONTWRITEBYTECODE: "1", AHC_AGENT_TOKEN: AGENT };
const run = (program, args, more = {}) =>
  promisify(execFile)(program, args, { cwd: projectPath(), env: { ...env, ...more } }).catch((error) => {
    throw new Error(error.stdout + error.stderr);
  });

/** One process for each Python, as importing a framework takes seconds. */
const drivers = new Map();
afterAll(() => {
  for (const { child } of drivers.values()) child.kill();
});

function driverFor(name, framework) {
  return async ({ url, options, tools, turns, answer, onResults }) => {
    if (!drivers.has(framework)) {
      const stdio = ["pipe", "pipe", "inherit"];
      const child = spawn(await pythonWith(framework), [projectPath("test/frameworks/driver.py")], { env, stdio });
      drivers.set(framework, { child, lines: createInterface(child.stdout)[Symbol.asyncIterator]() });
    }
    const { child, lines } = drivers.get(framework);
    const say = (value) => child.stdin.write(`${JSON.stringify(value)}\n`);
    say({ name, url, token: AGENT, id: options.session.id, turns });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const [kind, given] = JSON.parse(line.value);
      if (kind === "done") return onResults(given);
      const work = async () =>
        kind === "answer" ? answer(given) : tools.find(({ name }) => name === given[0]).run(given[1]);
      say(
        await work().then(
          (value) => ({ value }),
          ({ message }) => ({ error: message }),
        ),
      );
    }
    drivers.delete(framework);
    throw new Error("Python has exited.");
  };
}

describe.skipIf(!hasConda && !isCi)("Python", () => {
  describe.each(["openai-agents", "langchain", "langchain async", "langgraph", "langgraph async"])("%s", (name) => {
    scenarios(driverFor(name, name === "openai-agents" ? name : "langchain"), onServer);
  });

  test.each([
    ["decorator", "langchain", STOPPED_OUTPUT],
    ["langchain", "langchain", EXAMPLE_OUTPUT],
    ["langgraph", "langchain", EXAMPLE_OUTPUT],
    ["openai_agents", "openai-agents", EXAMPLE_OUTPUT],
  ])("the example with_%s runs", async (name, framework, output) => {
    const { url } = await onServer();
    const { stdout } = await run(await pythonWith(framework), [`examples/python/with_${name}.py`], { AHC_URL: url });
    expect(stdout).toBe(output);
  });

  test.each(["langchain", "openai-agents"])("the tests of the adapter for %s pass", async (framework) => {
    const file = `test/frameworks/${framework.replace("-", "_")}_test.py`;
    const { stderr } = await run(await pythonWith(framework), [file], { AHC_URL: (await onServer()).url });
    expect(stderr).toMatch(/\nOK\n/);
  });

  test("pip installs the package, which passes its own tests on the standard library alone", async () => {
    const [folder, python, { url }] = [scratchFolder(), await pythonWith("langchain"), await onServer()];
    const [source, target] = [join(folder, "source"), join(folder, "site")];
    cpSync(projectPath("clients/python"), source, { recursive: true });
    await run(python, ["-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", target, source]);
    const more = { PYTHONPATH: target, AHC_URL: url, AHC_OPERATOR_TOKEN: OPERATOR };
    expect((await run(python, ["-S", "test/frameworks/client_test.py"], more)).stderr).toMatch(/\nOK\n$/);
  });

  test("ruff finds nothing", async () => {
    const rest = "--no-cache --config clients/python/pyproject.toml clients examples test/frameworks".split(" ");
    const ruff = await pythonTool("ruff");
    expect((await run(ruff, ["check", ...rest])).stdout).toContain("All checks passed");
    await run(ruff, ["format", "--check", ...rest]);
  });

  test.each([
    ["langchain", "openai_agents"],
    ["openai-agents", "langchain|graph"],
  ])("mypy finds nothing beside %s", async (framework, others) => {
    const python = await pythonWith(framework);
    const cache = projectPath("node_modules/.cache/mypy", framework);
    const args = [
      "--config-file",
      "clients/python/pyproject.toml",
      "--python-executable",
      python,
      "--cache-dir",
      cache,
    ];
    const { stdout } = await run(
      await pythonTool("mypy"),
      [...args, "--exclude", others, "clients/python/ahc", "examples/python"],
      { PYTHONPATH: "" },
    );
    expect(stdout).toContain("Success");
  });
});
