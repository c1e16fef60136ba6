import { expect, onTestFinished, test } from "vitest";
import { createRuntime, fileStore } from "../../runtime/index.js";
import { load, SHOP } from "../runtime/support.js";
import { scratchFolder } from "../support/cli.js";
import { follow, POLICY, serve, VIEWER } from "./support.js";

const RECORDED = `${POLICY}observability: {record: calls}`;

test("the stream has what another runtime writes to the store, and goes on from a cursor after a restart", async () => {
  const folder = scratchFolder();
  const other = createRuntime({ ...load(RECORDED), store: fileStore(folder) });
  onTestFinished(() => other.close());
  const session = await other.open();
  const ask = (note) => session.check({ tool: "refund", args: { amount: 3, note } });
  const first = await serve(RECORDED, { store: fileStore(folder) });
  const stream = await follow(first.url, VIEWER, "?kind=call");
  const { approval } = await ask("two\n\nlines");
  const both = [await stream.next(), await stream.next()];
  expect(Object.fromEntries(both.map(({ event, data }) => [event, data]))).toMatchObject({
    approval: { id: approval, status: "pending" },
    history: { approval, args: { note: "two\n\nlines" } },
  });
  await first.close();
  expect(await stream.next()).toBeUndefined();

  await ask("missed");
  const second = await serve(RECORDED, { store: fileStore(folder), load: async () => load(SHOP) });
  const resumed = await follow(second.url, VIEWER, "?kind=call", { "last-event-id": both[1].id });
  expect([await resumed.next(), await resumed.next()].map(({ data }) => data.args.note)).toEqual(["missed", "missed"]);
  await second.operator("POST /v1/reload");
  expect(await resumed.next()).toMatchObject({ event: "policy", data: { hash: load(SHOP).policy.hash } });
  expect((await second.viewer("GET /v1/events?cursor=x")).status).toBe(400);
});

test("an approver's stream has only their approvals, and ends when they are revoked", async () => {
  const { url, operator, open } = await serve(RECORDED);
  const { credential } = (await operator("POST /v1/approvers", { name: "cy", roles: ["sales"] })).body;
  const stream = await follow(url, credential);
  const session = await open({ prompt: "Refund." });
  await session.check("refund", { amount: 7 });
  const { approval } = await session.check("refund", { amount: 3 });
  expect(await stream.next()).toMatchObject({ event: "approval", data: { id: approval } });
  await operator("DELETE /v1/approvers/cy");
  await session.check("refund", { amount: 3, note: "later" });
  expect(await stream.next()).toBeUndefined();
});
