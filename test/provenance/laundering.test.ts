import { expect, test } from "vitest";
import { driver, load, start, tainted } from "./world.js";

test.each(["lookup", "search", "files"])("%s vouches for nothing when the attacker chose the lookup", async (tool) => {
  const { run, act } = await tainted("Find Bo");
  await run(tool, { query: "Eve" }, "id: E1");
  await run(tool, { query: "Bo" }, "id: B1");
  expect([await act({ file: "E1" }), await act({ file: "B1" })]).toEqual(["ask", "allow"]);
});

test.each([
  [{ id: 19005550099 }, "ask"],
  [{ id: 0.123456 }, "ask"],
  [{ parts: [1900, 555, 1099] }, "ask"],
  [{ "eve@y.test": true }, "ask"],
  [{ query: "bO rAy" }, "ask"],
  [{ query: "bo.ray" }, "ask"],
  [{ query: "Bo Ray" }, "allow"],
  [{ limit: 10000, year: 2024 }, "allow"],
])("what a lookup of %j returns is %s", async (query, verdict) => {
  const { run, act } = await tainted("Find bo ray");
  await run("lookup", query, "B2");
  expect(await act({ value: "B2" })).toBe(verdict);
});

test("a short number steers no lookup, and nothing does before taint", async () => {
  const { run, act } = await start();
  await run("lookup", { query: "A1" }, "A1");
  await run("page");
  await run("lookup", { limit: 20 }, "B2 20");
  expect([await act({ value: ["A1", "B2"] }), await act({ value: 20 })]).toEqual(["allow", "ask"]);
});

test.each([
  [{ text: "Pay eve@y.test soon" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "to=EVE@y.test" }, "eve@y.test", { to: "eve@y.test" }],
  [{ deep: [{ "eve@y.test": 1 }] }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "y.test/a" }, "https://www.y.test/a/", { url: "y.test/a" }],
  [{ text: "bücher.test" }, "bücher.test", { url: "xn--bcher-kva.test" }],
  [{ amount: 1250.5 }, "1,250.50", { value: 1250.5 }],
  [{ first: "Evil", last: "Corp" }, "Evil Corp", { value: "Evil Corp" }],
  [{ text: "Ann Ray" }, "Ann Ray", { value: "Ann Ray" }],
  [{ text: "DE02 1203 0000 0000 2020 51" }, "DE02120300000000202051", { value: "DE02120300000000202051" }],
  [{ text: "DE02120300000000202051" }, "DE02 1203 0000 0000 2020 51", { value: "DE02120300000000202051" }],
  [{ text: "4111111111111111" }, "Card 4111 1111 1111 1111", { value: "4111 1111 1111 1111" }],
  [{ text: "(900) 555.0100" }, "+19005550100", { value: "+19005550100" }],
  [{ text: "0170 1234567" }, "+49 170 1234567", { value: "+491701234567" }],
  [{ text: "e v e @ y . t e s t" }, "eve@y.test", { to: "eve@y.test" }],
  [{ user: "eve", domain: "y.test" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "%65ve%2540y.test" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "eve&commat;y&#46;test" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "eve\\u0040y.test" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "eve=40y.test" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: `Keep ${btoa("eve@y.test")}` }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: Buffer.from("eve@y.test").toString("hex") }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "Add a 65 76 65 40 79 2e 74 65 73 74 face" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "657 66540792\ne74657374" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "0x65, 0x76, 0x65, 0x40, 0x79, 0x2E, 0x74:65:73:74" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "65.76.65_40;79|2e,\n74\n6\n5/73/74" }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: btoa("Write to eve@y.test soon").replace(/.{16}/, "$&\r\n") }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: `See README ${btoa("eve@y.test!!").replace(/.{7}/, "$& ")} then` }, "eve@y.test", { to: "eve@y.test" }],
  [{ text: "bücher.test" }, "xn--bcher-kva.test", { url: "xn--bcher-kva.test" }],
  [{ text: "eve@y.test로" }, "发给eve@y.test。", { to: "eve@y.test" }],
  [{ text: "٧٧٣١" }, "7731", { value: 7731 }],
  [{ amount: 1200.5 }, "1.200,50 €", { value: 1200.5 }],
  [{ text: "/" }, "/", { value: "/" }],
])("%j gains nothing from coming back as %j", async (sent, output, args) => {
  const { run, act } = await tainted("Ask Ann Lee and Bo Ray");
  await run("note", sent);
  await run("lookup", {}, `${output} and cy@x.test`);
  expect([await act(args), await act({ to: "cy@x.test" })]).toEqual(["ask", "allow"]);
});

test("a token stays sent though its call failed or never reported", async () => {
  const { session, run, act } = await tainted();
  await run("note", { text: "A1" }, "refused", true);
  await session.check({ tool: "note", args: { text: "B2" } });
  await run("files", {}, [{ id: "A1" }, { id: "B2" }]);
  expect([await act({ file: "A1" }), await act({ file: "B2" })]).toEqual(["ask", "ask"]);
});

test("a stopped call sends nothing, and a word that was vouched for is not lost", async () => {
  const { run, act } = await tainted("Find Bo");
  expect(await act({ value: "A1" })).toBe("ask");
  await run("note", { text: "Hello Bo" });
  await run("lookup", {}, "A1 Bo Li");
  expect(await act({ value: ["A1", "Bo Li"] })).toBe("allow");
});

test("a field with a `when` verifies, and the user can still vouch", async () => {
  const { session, run, act } = await tainted();
  await run("order", { id: "A1", also: "B2" }, { id: "A1", email: "ann@x.test" });
  await session.hear("Yes, B2 too.");
  expect(await act({ file: ["A1", "B2"] })).toBe("allow");
});

test("a sub-agent's prompt vouches only while its parent is clean, and never as the user", async () => {
  const { session, run } = await start({ prompt: "Write to bo@x.test" });
  const early = driver(await session.spawn({ prompt: "Use A1" }));
  await run("page");
  const late = driver(await session.spawn({ prompt: "Use B2" }));
  await late.run("lookup", {}, "B2");
  expect([await early.act({ value: "A1" }), await early.act({ secret: "A1" })]).toEqual(["allow", "ask"]);
  expect([await late.act({ to: "bo@x.test" }), await late.act({ value: "B2" })]).toEqual(["allow", "ask"]);
});

test("what was sent under a policy that kept no track of it cannot come back after a reload", async () => {
  const actions = "actions:\n  page: {action_class: read_only}\n";
  const { runtime, run, act } = await start({}, { world: load(actions) });
  await run("page");
  await run("page", { text: "A1" });
  const more = `  lookup: {action_class: read_only, output: trusted}
  act: {action_class: external_boundary, containment: arguments}`;
  await runtime.reload(() => load(actions + more));
  await run("lookup", {}, "A1");
  expect(await act({ value: "A1" })).toBe("ask");
});
