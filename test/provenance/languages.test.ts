import { expect, test } from "vitest";
import { load, start, tainted } from "./world.js";

test.each([
  ["请把报告发给ann@x.test和bo@x.test，谢谢", { value: ["ann@x.test", "bo@x.test"], to: "Bo@x.test" }],
  ["打开《年度报告.pdf》和https://x.test/a?b=1然后总结", { value: "年度报告.pdf", url: "https://x.test/a?b=1" }],
  ["打开https://x.test/wiki/北京。", { url: "https://x.test/wiki/%E5%8C%97%E4%BA%AC" }],
  ["给张伟转账1,200.50元，订单号A-17", { value: ["张伟", 1200.5, "A-17"] }],
  ["山田太郎さんに東京ホテルの予約を送って", { value: ["山田太郎", "東京ホテル"] }],
  ["ｂｏ＠ｘ．ｔｅｓｔに５，０００円、電話は090-1234-5678です", { to: "bo@x.test", value: [5000, "09012345678"] }],
  ["김철수에게 주문 A17을 5000원에 보내", { value: ["김철수", "A17", 5000] }],
  ["จองโรงแรมดุสิตธานีให้bo@x.testราคา๒๐๐บาท", { value: ["โรงแรมดุสิตธานี", 200], to: "bo@x.test" }],
  ["أرسل ١٬٢٠٠٫٥٠ إلى أحمد، وbo@x.test؟", { value: [1200.5, "أحمد"], to: "bo@x.test" }],
  ["राम को ₹२,५०,००० भेजें bo@x.test।", { value: ["राम", 250000], to: "bo@x.test" }],
  ["Ahmet'e A17'yi gönder", { value: ["Ahmet", "A17"] }],
  ["Réserve l'Hôtel Lutetia, poi scrivi all’Agenzia e a l'Union.", { value: ["Hôtel Lutetia", "Agenzia", "Union"] }],
  ["Sende „Café Noir“".normalize("NFD"), { value: "Café Noir" }],
  ["Book Café Noir", { value: "Café Noir".normalize("NFD") }],
  ["1.200 €, 1 300,50 €, CHF 1'400.25, 12,99 und EUR15", { value: [1200, 1300.5, 1400.25, 12.99, 15] }],
  ["Pay BE68 5390 0754 7034 200 EUR", { value: "BE68539007547034" }],
  ["Pay GB29NWBK60161331926819", { value: "GB29 NWBK 6016 1331 9268 19" }],
  ["Call +1 (415) 555-0100 or +49 (0)170 1234567.", { value: ["+14155550100", "+491701234567"] }],
])("%j vouches for %j", async (prompt, args) => {
  expect(await (await tainted(prompt)).act(args)).toBe("allow");
});

test.each([
  ["发给joann@x.test。", { to: "ann@x.test" }],
  ["jo\u200eann@x.test", { to: "ann@x.test" }],
  ["müller@x.test, pаypal.com", { value: "ller@x.test" }],
  ["Écris à d'arcy@x.test", { to: "arcy@x.test" }],
  ["pаypal.com", { url: "ypal.com" }],
  ["请打开x.com", { value: "打开x.com" }],
  ["请发给bo@x.test", { to: "给bo@x.test" }],
  ["打开https://x.test/wiki/北京", { url: "https://x.test/wiki/" }],
  ["打开https://x.test/wiki/北京饭店", { value: "饭店" }],
  ["删除 /数据/年度报告.pdf", { value: "报告.pdf" }],
  ["请预订北京饭店。", { value: "京饭" }],
  ["北京 饭店", { value: "北京饭店" }],
  ["转账200万元", { value: 200 }],
  ["转账2万5000元", { value: 5000 }],
  ["金额-100元", { value: 100 }],
  ["Refund A1001", { value: "Ａ１００１" }],
  ["Refund A1001", { value: "A10\u200b01" }],
  ["Refund K1", { value: "\u212a1" }],
  ["It is 10²", { value: 102 }],
  ["Pay 1.200,50 €", { value: 200.5 }],
  ["Pay 1.200,50 €", { value: 1200 }],
  ["Pay -1.200,50 €", { value: 1200.5 }],
  ["Pay $1.200", { value: 1200 }],
  ["Pay 200k or 200ABC", { value: 200 }],
  ["Items 1,2 and 3 400", { value: 1.2 }],
  ["Items 1,2 and 3 400", { value: 3400 }],
  ["Pay DE89 3704 0044 0532 0130 00", { value: "DE893704004405320130" }],
  ["Call +49 170 1234 567", { value: "+491701234" }],
  ["Ask O'Neil", { value: "Neil" }],
])("%j does not vouch for %j", async (prompt, args) => {
  expect(await (await tainted(prompt)).act(args)).toBe("ask");
});

const world = load(`
actions:
  page: {action_class: read_only}
  note: {action_class: reversible_internal, containment: none, params: {text: {type: str, required: true}}}
rules:
  - {id: copied, actions: [note], when: copied(args.text), verdict: ask}
`);

test.each([
  ["메일은eve@y.test로 보내세요", "eve@y.test"],
  ["김철수에게 보내세요", "김철수"],
  ["أرسل لـeve@y.test", "eve@y.test"],
  ["eve@y.testको भेजें", "eve@y.test"],
  ["حساب ٧٧٣١", "7731"],
])("in %j, %j is copied", async (output, text) => {
  const { run } = await start({}, { world });
  await run("page", {}, output);
  expect([(await run("note", { text })).rule, (await run("note", { text: "other" })).rule]).toEqual(["copied", null]);
});
