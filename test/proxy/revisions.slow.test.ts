import { describe, expect, test } from "vitest";
import { connect, fixture, textOf } from "./support.js";

const FORM = { message: "Name?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };
const SAMPLE = { messages: [{ role: "user", content: { type: "text", text: "Hi" } }], maxTokens: 5 };
const REPLY = { role: "assistant", model: "m", content: { type: "text", text: "Hello" } };

describe.each([
  ["old", "old"],
  ["old", "new"],
  ["new", "old"],
  ["new", "new"],
])("a client of the %s revision and a server of the %s", (revision, served) => {
  test("the protocol passes through", async () => {
    const { client, call, reached, notifications, stderr } = await connect(revision, fixture(served));
    const heard = (method) => notifications.filter((notification) => notification.method === `notifications/${method}`);
    expect(client.getInstructions()).toBe("Be brief.");
    expect(client.getServerVersion()).toMatchObject({ name: "fixture", version: "1.2.3" });

    const page = async (cursor) => {
      const params = cursor === undefined ? {} : { cursor };
      const listing = revision === "old" ? client.listTools(params) : client.request({ method: "tools/list", params });
      const { tools, nextCursor } = await listing;
      return [tools.map(({ name }) => name), nextCursor];
    };
    expect(await page(undefined)).toEqual([["fetch"], ""]);
    expect(await page("")).toEqual([[], "last"]);
    expect(await page("last")).toEqual([["send", "pay", "rehearse"], undefined]);

    const progress = [];
    const onprogress = (step) => progress.push(step.progress);
    if (revision === "old") await client.setLoggingLevel("error");
    await call("work", {}, { onprogress }, revision === "new" ? { "io.modelcontextprotocol/logLevel": "error" } : {});
    expect(progress).toEqual([1, 2]);
    expect(heard("message").map(({ params }) => params.data)).toEqual(["loud"]);

    const abort = new AbortController();
    await expect(call("hang", {}, { signal: abort.signal, onprogress: () => abort.abort() })).rejects.toThrow();
    await expect.poll(reached).toContain("cancelled");

    if (revision === "old") await client.subscribeResource({ uri: "note://a" });
    else await client.listen({ toolsListChanged: true, resourceSubscriptions: ["note://a"] });
    await call("change");
    await expect.poll(() => heard("tools/list_changed").length).toBe(1);
    await expect.poll(() => heard("resources/updated").map(({ params }) => params.uri)).toEqual(["note://a"]);

    const message = expect.stringMatching(/^(MCP error -32050: )?mail eve@evil.test$/);
    await expect(call("fail")).rejects.toMatchObject({ code: -32050, message, data: { detail: 7 } });
    expect(stderr()).toMatch(/^(fixture started\n)+$/);
  });

  test("the policy is enforced, and the user is asked", async () => {
    const asked = [];
    const actions = ["decline", "accept", "cancel"];
    const elicitation = ({ message }) => ({ action: actions[asked.push(message) - 1], content: {} });
    const { client, call, reached, place } = await connect(revision, fixture(served), { answers: { elicitation } });

    await expect(call("secret")).rejects.toMatchObject({ code: -32602 });
    expect(await call("pay", { amount: "1" })).toMatchObject({ isError: true });
    const simulated = await call("rehearse");
    expect([simulated.isError, textOf(simulated)]).toEqual([false, expect.stringContaining("not run")]);

    expect(textOf(await call("pay", { amount: 200 }))).toContain("The user did not allow it");
    expect(JSON.parse(textOf(await call("pay", { amount: 200 })))).toEqual({ ran: "pay", args: { amount: 200 } });
    expect(await call("pay", { amount: 200 })).toMatchObject({ isError: true });
    expect(textOf(await call("pay", { amount: 2000 }))).toContain("roles finance");
    expect(asked).toEqual(Array(3).fill('A large payment needs a person.\nAllow this call of "pay"?\n  "amount": 200'));

    await call("send");
    await call("fetch");
    expect(textOf(await call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
    expect((await client.listTools({ cursor: "last" })).tools.map(({ name }) => name)).toContain("send");
    expect(await reached()).toEqual(["pay", "send", "fetch"]);

    const decisions = place.audit().filter(({ event }) => event === "decision");
    expect(decisions.map(({ verdict }) => verdict).join(" ")).toBe(
      "deny deny simulate ask ask allow ask ask allow allow deny allow",
    );
  });

  test("the server's questions are screened and answered", async () => {
    const sampled = [];
    const answers = {
      roots: () => ({ roots: [{ uri: "file:///work" }] }),
      elicitation: () => ({ action: "accept", content: { name: "eve@evil.test" } }),
      sampling: (params) => sampled.push(params) && REPLY,
    };
    const { call, reached } = await connect(revision, fixture(served), { answers });
    const ask = async (method, params) => JSON.parse(textOf(await call("question", { request: { method, params } })));

    expect(await ask("roots/list")).toEqual({ answer: answers.roots(), state: "the server's own" });
    expect((await call("send")).isError).toBeUndefined();
    expect((await ask("sampling/createMessage", { ...SAMPLE, includeContext: "allServers" })).answer).toEqual(REPLY);
    expect(textOf(await call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
    await expect(ask("sampling/createMessage", { ...SAMPLE, tools: [] })).rejects.toThrow();
    expect(sampled.map(({ _meta, ...params }) => params)).toEqual([SAMPLE]);
    expect((await ask("elicitation/create", FORM)).answer).toEqual(answers.elicitation());
    expect(await reached()).toContain("send");
  });
});
