import { expect, test } from "vitest";
import { runtimeFor, step, verdict } from "../runtime/support.js";

const policy = (words) => `
actions:
  read: {action_class: read_only, output: trusted}
  buy: {action_class: read_only, output: neutral}
rules:
  - {id: asked-for, actions: [buy], unless: ${JSON.stringify(`said(${JSON.stringify(words)})`)}, verdict: ask}
`;

test.each([
  ["buy", "Please BUY it.", true],
  ["buy", "Ask the buyer.", false],
  ["order", "Look up order_id 7.", false],
  ["go ahead", "Go\n ahead!", true],
  ["go ahead", "Go on, straight ahead.", false],
  ["go ahead", "Do not go. Ahead of that, ask me.", false],
  ["go ahead", "Where did it go?\n\nAhead is a wall", false],
  ["购买", "先别订购。买之前问我", false],
  ["Dr. Ray agrees.", "dr. ray agrees", true],
  ["no thanks", "No, thanks.", true],
  ["can", "I can’t.", false],
  ["can't", "I can’t.", true],
  ["achète", "J'ACHE\u0300TE ça", true],
  ["sí", "Si puedes, mira.", false],
  ["bán", "bạn ơi", false],
  ["schließen", "SCHLIESSEN", true],
  ["iptal", "İPTAL et", true],
  ["αγορά", "ΑΓΟΡΑ τώρα", true],
  ["купи", "КУПИ билет", true],
  ["купи", "покупки, купил", false],
  ["购买", "请帮我购买这个", true],
  ["buy", "请buy这个", true],
  ["注文", "これを注文してください", true],
  ["구매", "이거 구매해줘", true],
  ["구매", "구맥", false],
  ["ซื้อ", "ฉันอยากซื้อตั๋ว", true],
  ["ซื้อ", "เขาซื่อ", false],
  ["खरीद", "इसे खरीदो", false],
  ["نعم", "نَعَم", true],
  ["👍", "ok👍", true],
])("said(%j) of %j is %j", async (word, prompt, isSaid) => {
  const session = await runtimeFor(policy(["other", word])).open({ prompt });
  expect(await verdict(session, "buy")).toBe(isSaid ? "allow" : "ask");
});

test("only the user's own words count, for a sub-agent too", async () => {
  const session = await runtimeFor(policy(["buy it"])).open({ prompt: "buy", context: { note: "buy it" } });
  const helper = await session.spawn({ prompt: "buy it" });
  await helper.hear("buy it");
  await step(session, "read", {}, { output: "buy it" });
  await session.hear("it");
  expect([await verdict(session, "buy"), await verdict(helper, "buy")]).toEqual(["ask", "ask"]);
  await session.hear("Now buy it.");
  expect([await verdict(session, "buy"), await verdict(helper, "buy")]).toEqual(["allow", "allow"]);
});

test("words past the bound leave it unknown, which denies", async () => {
  const session = await runtimeFor(policy(["buy"])).open({ prompt: "a ".repeat(2 ** 17) });
  expect(await verdict(session, "buy")).toBe("deny");
});

test("a phrase with no word in it is an error", () => {
  expect(() => runtimeFor(policy(["?"]))).toThrow("holds no word");
});

test("a table whose lists are all empty holds nothing that was said", async () => {
  const session = await runtimeFor(`
let: {phrases: {buy: [], sell: []}}
actions:
  buy: {action_class: read_only, output: neutral}
  sell: {action_class: read_only, output: neutral}
rules:
  - {id: asked-for, unless: 'said(phrases[tool])', verdict: ask}
`).open({ prompt: "buy" });
  expect(await verdict(session, "buy")).toBe("ask");
});
