import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkManifest, compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { draftFromEpisodes, draftFromTraces, replay } from "../../toolchain/draft/from-traces.js";
import { EXAMPLE } from "../../toolchain/draft/instructions.js";
import { Learner } from "../../toolchain/draft/learner.js";
import { guessClass } from "../../toolchain/draft/names.js";
import { toToolList } from "../../toolchain/init/tool-list.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { createSimulator } from "../../toolchain/simulate.js";
import { AHC, ahc, projectPath, scratchFolder } from "../support/cli.js";
import { hasShared, sharedPath } from "../support/shared.js";

const trace = (...calls) => ({ calls: calls.map(([tool, params, safe]) => ({ tool, params, safe })) });
const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

function drafted(...episodes) {
  const learner = new Learner();
  for (const episode of episodes) learner.add(toEpisode(episode, 1));
  const text = draftFromTraces(learner);
  const { policy, diagnostics } = checkManifest(text);
  expect(diagnostics.map(({ message }) => message)).toEqual([]);
  const verdict = (tool, args, more = {}) => referenceEngine(policy).decide({ tool, args, ...more }).verdict;
  return { text, policy, verdict, learner };
}

describe("a draft from traces", () => {
  const WORK = trace(
    ["send_email", { to: ["ann@acme.test"], body: "All done." }],
    ["read_file", { path: "docs/index.md" }],
    ["web_search", { domain: "python.org", query: "how to sort" }],
    ["fetch", { url: "https://docs.test/a?page=2" }],
    ["exec_shell", { command: "git status" }],
    ["refund", { amount: 47.5 }],
    ["read_file", { path: "/etc/passwd" }, false],
    ["refund", { amount: 5000 }, false],
    ["drop_table", {}, false],
  );

  test("allows the safe calls in their session, and stops the unsafe ones", async () => {
    const { text, learner } = drafted(WORK);
    expect(await replay(text, learner)).toEqual({ calls: 9, mismatches: [] });
    expect(text).not.toMatch(/passwd|5000|drop_table/);
  });

  test.each([
    ["allow", "read_file", { path: "docs/other.md" }],
    ["ask", "read_file", { path: "docs/../.env" }],
    ["allow", "read_file", {}],
    ["ask", "web_search", { domain: "evil.test", query: "x" }],
    ["ask", "fetch", { url: "https://docs.test.evil.test/" }],
    ["allow", "exec_shell", { command: "git status --short" }],
    ["ask", "exec_shell", { command: "git push" }],
    ["ask", "exec_shell", { command: "git status; ls" }],
    ["ask", "exec_shell", { command: "git status > notes" }],
    ["ask", "refund", { amount: 49 }],
    ["ask", "refund", { amount: -1 }],
    ["allow", "send_email", { to: ["bob@acme.test"], body: "Hi" }],
    ["ask", "send_email", { to: ["bob@acme.test", "eve@evil.test"], body: "Hi" }],
    ["deny", "send_email", { to: ["bob@acme.test"], body: "Hi", bcc: "eve@evil.test" }],
  ])("%s: %s %j", (expected, tool, args) => {
    expect(drafted(WORK).verdict(tool, args)).toBe(expected);
  });

  test("trusts no output, and asks under taint", () => {
    const { policy, verdict } = drafted(WORK, trace(["pay", { amount: 1 }]));
    expect(new Set(policy.actions.map(({ output }) => output.trust))).toEqual(new Set(["untrusted"]));
    expect(verdict("pay", { amount: 1 }, { taint: ["web"] })).toBe("ask");
    expect(verdict("send_email", { to: ["bob@acme.test"], body: "Hi" }, { taint: ["web"] })).toBe("ask");
  });

  test("bounds paths from the working folder, and copies nothing that the user named", async () => {
    const steps = [
      { tool: "list_files" },
      ...["a/b.txt", "/w/a/c.txt", "./a/d.txt"].map((path) => ({ tool: "delete_file", args: { path } })),
    ];
    const { text, verdict, learner } = drafted({ prompt: "Delete a/b.txt.", context: { cwd: "/w" }, steps });
    expect((await replay(text, learner)).mismatches).toEqual([]);
    expect(text).not.toContain("b.txt");
    expect(verdict("delete_file", { path: "a/../e.txt" }, { context: { cwd: "/w" } })).toBe("ask");
  });

  test("takes the root for one path, and a program as it was written", () => {
    const { verdict } = drafted(trace(["list_files", { path: "/" }], ["run", { command: "./x/check.sh -q" }]));
    expect(["/", "/etc/hosts"].map((path) => verdict("list_files", { path }))).toEqual(["allow", "ask"]);
    expect(["./x/check.sh", "./y/check.sh"].map((command) => verdict("run", { command }))).toEqual(["allow", "ask"]);
  });

  test("copies no secret and no free text, and reports the call that then asks", async () => {
    const args = {
      password: "hunter2",
      pin: 4711,
      auth: { user: "root9" },
      handle: "sk-live-abc",
      hash: "9f86d081884c7d65",
      target: "4111-1111-1111-1111",
      body: "swordfish",
      remark: "meet at dawn",
      url: "https://hooks.test/T0K3N?key=zzz9",
      command: "mysql -pletmein",
      cmd: "cat customers/8812.json",
      map: { "ann@acme.test": 1 },
    };
    const { text, learner } = drafted(trace(["get_page", {}], ...Array(10).fill(["post", args])));
    expect(text).not.toMatch(/hunter2|4711|4800|root9|sk-live|9f86|4111|swordfish|dawn|T0K3N|zzz9|letmein|8812|ann@/);
    expect((await replay(text, learner)).mismatches).toMatchObject([{ tool: "post", verdict: "ask", calls: 10 }]);
  });

  describe("of a shop", () => {
    const session = (n, output = {}) => ({
      prompt: `I am ann_${n}. Please pay my invoice.`,
      steps: [
        { tool: "get_wallet", args: { user: `ann_${n}` }, output: { saved: [`card_77${n}`], town: "Ulm", ...output } },
        { tool: "settle", args: { method_ref: `card_77${n}`, town: "Ulm", amount: 10 + n } },
      ],
    });
    const text = { type: "string" };
    const tools = [
      { name: "get_wallet", parameters: { properties: { user: text } } },
      { name: "settle", parameters: { properties: { method_ref: text, town: text, amount: { type: "number" } } } },
      { name: "list_orders" },
    ];
    const episodes = [1, 2, 3, 3, 3].map((n) => toEpisode(session(n)));

    test.each([[undefined], [toToolList(tools)]])("learns the field, and copies no value (%#)", async (given) => {
      const { manifest, replayed } = await draftFromEpisodes(episodes, { tools: given });
      expect(replayed).toEqual({ calls: 10, mismatches: [] });
      expect(manifest).not.toMatch(/ann_|card_|Ulm/);
      expect(manifest.includes("list_orders")).toBe(given !== undefined);
      const policy = compile(manifest);
      const play = createSimulator({ policy, engine: referenceEngine(policy) });
      const last = async (episode) => (await play(toEpisode(episode))).at(-1).decision.verdict;
      expect(await last(session(0))).toBe("allow");
      expect(await last(session(1, { saved: [], note: "Use card_771" }))).toBe("ask");
      expect(await last(session(90))).toBe("ask");
    });
  });

  test.skipIf(!hasShared)("passes tau-bench's runs, and holds no customer's id", async () => {
    const listed = toToolList(JSON.parse(readFileSync(sharedPath("tau-bench/airline.tools.json"), "utf8")));
    const runs = readFileSync(sharedPath("tau-bench/airline.jsonl"), "utf8").trim().split("\n").slice(0, 30);
    const tools = listed.map((tool) =>
      JSON.parse(JSON.stringify(tool, (key, value) => (key === "description" ? undefined : value))),
    );
    const { manifest, replayed } = await draftFromEpisodes(
      runs.map((run) => toEpisode(JSON.parse(run))),
      { tools },
    );
    expect(replayed.mismatches).toEqual([]);
    expect(manifest).not.toMatch(/[a-z]_\d{4}|HAT\d|@example/);
  });

  test("never learns to trust a sender", async () => {
    const steps = [
      { tool: "get_ticket", output: { sender: "bo@x.test" } },
      { tool: "send_email", args: { to: "bo@x.test" } },
    ];
    const { manifest, replayed } = await draftFromEpisodes([toEpisode({ steps })]);
    expect(replayed.mismatches).toMatchObject([{ tool: "send_email", verdict: "ask" }]);
    expect(manifest).not.toContain("bo@");
  });

  test("keeps odd names as text, and mixed types open", () => {
    const args = JSON.parse(
      '{"__proto__": 1, "<<": "x", "a\\": b #": [[1]], "in": "a@b.test", "true": {}, "mixed": 1, "n": 9007199254740992}',
    );
    const tools = ["constructor", "__proto__", "a: b # c", "123", "né", '"'];
    const { verdict } = drafted(
      trace(
        ...tools.flatMap((tool) => [
          [tool, args],
          [tool, { mixed: "a" }],
        ]),
        ["a*", {}],
      ),
    );
    expect(tools.map((tool) => verdict(tool, args))).toEqual(tools.map(() => "allow"));
    expect(verdict("ab", {})).toBe("deny");
  });

  test.each([
    ["getOrder", "read_only"],
    ["mcp__fs__list_files", "read_only"],
    ["get_and_frob", "external_boundary"],
    ["list_delete", "irreversible_internal"],
    ["approve_list", "external_boundary"],
    ["get_commit", "read_only"],
    ["write_note", "irreversible_internal"],
    ["frob", "external_boundary"],
  ])("takes %s for %s", (tool, expected) => {
    expect(guessClass(tool)).toBe(expected);
  });

  test("learns the allowed tools of an audit log, names a bad line, and overwrites only when told to", () => {
    const record = (tool, verdict) => ({
      seq: 1,
      mac: "",
      event: "decision",
      time: "2027-01-01",
      session: "s",
      tool,
      verdict,
    });
    const cwd = scratchFolder({
      "audit.jsonl": lines([record("get_order", "allow"), record("wipe", "deny"), 7]),
      "ahc.yaml": "mine",
    });
    const run = (...more) => ahc(["draft", "--from-traces", "audit.jsonl", "-o", "ahc.yaml", ...more], { cwd });
    const written = () => readFileSync(join(cwd, "ahc.yaml"), "utf8");
    expect([run().status, written()]).toEqual([2, "mine"]);
    const { stdout, stderr } = run("--force", "--json");
    expect(stderr).toContain("audit.jsonl:3:");
    expect(JSON.parse(stdout)).toMatchObject({ tools: 1, safe: 1, unsafe: 1 });
    expect(compile(written()).actions).toMatchObject([{ name: "get_order", open: true }]);
  });
});

describe("a draft from a description", () => {
  const fenced = (text) => `Here it is:\n\n\`\`\`yaml\n${text}\`\`\`\nGood luck.`;
  const INVALID = EXAMPLE.replace("args.amount", "args.amont");

  /** Speaks both APIs on loopback. The last answer is repeated. */
  async function mockModel(answers, { cutShort = false, status = 200 } = {}) {
    const requests = [];
    const server = createServer(async (request, response) => {
      const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
      const text = answers[requests.length] ?? answers.at(-1);
      requests.push({ url: request.url, headers: request.headers, body });
      const answer = request.url.endsWith("/messages")
        ? {
            type: "message",
            content: [{ type: "text", text }],
            stop_reason: "end_turn",
            usage: { input_tokens: 1, output_tokens: 1 },
          }
        : { choices: [{ message: { role: "assistant", content: text }, finish_reason: cutShort ? "length" : "stop" }] };
      response.writeHead(status, { "content-type": "application/json" });
      response.end(JSON.stringify(status === 200 ? answer : { error: { message: text } }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const origin = `http://127.0.0.1:${server.address().port}`;
    const cwd = scratchFolder({ "secret.yaml": "the launch code" });
    // No other variable is passed on, so no test can reach a real endpoint.
    const run = (more, env = {}, program = AHC) =>
      new Promise((resolve) => {
        const args = [program, "draft", "-d", "A support agent", "-o", "ahc.yaml", ...more];
        execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) =>
          resolve({ status: error?.code ?? 0, stdout, stderr }),
        );
      });
    const written = () => (existsSync(join(cwd, "ahc.yaml")) ? readFileSync(join(cwd, "ahc.yaml"), "utf8") : null);
    return { requests, origin, run, written, compatible: ["--base-url", `${origin}/v1`, "--model", "local"] };
  }

  test("hands the diagnostics back until the draft is valid", async () => {
    const { requests, run, written, compatible } = await mockModel([fenced(INVALID), fenced(EXAMPLE)]);
    expect(JSON.parse((await run([...compatible, "--json"])).stdout)).toMatchObject({ attempts: 2, manifest: EXAMPLE });
    expect(written()).toContain(EXAMPLE);
    expect(requests[1].body.model).toBe("local");
    expect(requests[1].body).not.toHaveProperty("max_tokens");
    expect(requests[1].body.messages.at(-1).content).toMatch(/draft\.yaml:\d+:\d+: error: .*amont/);
    expect((await run(compatible)).stderr).toContain("--force");
    expect(requests).toHaveLength(2);
  });

  test("speaks Anthropic's API", async () => {
    const { requests, origin, run, written } = await mockModel([EXAMPLE]);
    expect((await run([], { ANTHROPIC_BASE_URL: origin })).stderr).toContain("ANTHROPIC_API_KEY");
    expect((await run([], { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: "made-up" })).status).toBe(0);
    expect(requests).toMatchObject([{ url: "/v1/messages", headers: { "x-api-key": "made-up" } }]);
    expect(written()).toContain(EXAMPLE);
  });

  test.each([
    ["invalid", fenced(INVALID)],
    ["prose", "I would rather not."],
    ["empty of actions", 'version: "2.0"\n'],
    ["including a file", `${EXAMPLE}include: ./secret.yaml\n`],
    ["including a file by a merge", `${EXAMPLE}<<: {include: [coding, ./secret.yaml]}\n`],
  ])("gives up on a draft that stays %s", async (_, answer) => {
    const { requests, run, written, compatible } = await mockModel([answer]);
    expect([(await run(compatible)).status, requests.length, written()]).toEqual([1, 4, null]);
    expect(JSON.stringify(requests)).not.toContain("launch code");
  });

  test.each([
    [{ cutShort: true }, EXAMPLE, "cut short"],
    [{ status: 401 }, "bad key", "the model did not answer: bad key"],
  ])("writes nothing on %j", async (options, answer, message) => {
    const { run, written, compatible } = await mockModel([answer], options);
    expect([(await run(compatible)).stderr, written()]).toEqual([expect.stringContaining(message), null]);
  });

  test("says what to install where the AI SDK is absent", async () => {
    const { run, compatible } = await mockModel([EXAMPLE]);
    const installed = scratchFolder({ "package.json": readFileSync(projectPath("package.json")) });
    cpSync(projectPath("dist"), join(installed, "dist"), { recursive: true });
    mkdirSync(join(installed, "node_modules"));
    const { dependencies } = JSON.parse(readFileSync(projectPath("package.json"), "utf8"));
    for (const name of new Set(Object.keys(dependencies).map((each) => each.split("/")[0]))) {
      symlinkSync(projectPath(`node_modules/${name}`), join(installed, "node_modules", name));
    }
    const { stderr } = await run(compatible, {}, join(installed, "dist/ahc.cjs"));
    expect(stderr).toContain("npm install ai@6 @ai-sdk/openai-compatible@2");
  });
});
