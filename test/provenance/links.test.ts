import fc from "fast-check";
import { LinkifyIt } from "linkify-it";
import { expect, test } from "vitest";
import { mayHoldLink } from "../../ir/text.js";
import { linksIn } from "../../runtime/provenance/text/links.js";
import { tainted } from "./world.js";

test.each([
  ["See https://y.test/a.", ["https://y.test/a"]],
  ["See y.com/a, or (www.y.org).", ["y.com/a", "www.y.org"]],
  ["Go to:y.test", ["y.test"]],
  ["**y.com** and _y.org_ and...y.net", ["y.com", "y.org", "y.net"]],
  ["![x.test](//y.test/p.png?d=1)", ["x.test", "//y.test/p.png?d=1"]],
  ['<a href="https://y.test/a">here</a>', ["https://y.test/a"]],
  ["http://2130706433/ and 10.0.0.1:80/a", ["http://2130706433/", "10.0.0.1:80/a"]],
  ["http://[::1]/a", ["http://[::1]/a"]],
  ["https://x.test@y.test/a", ["https://x.test@y.test/a"]],
  ["slack://open mailto:eve@y.test data:text/html,a", ["slack://open", "mailto:eve@y.test", "data:text/html,a"]],
  ["bücher.de пример.рф y。com y.xn--p1ai", ["bücher.de", "пример.рф", "y。com", "y.xn--p1ai"]],
  ["y.sh/run www.y.md eve@y.com/a", ["y.sh/run", "www.y.md", "y.com/a"]],
  ["run.sh, but secret.y.sh and a.b.y.zip", ["secret.y.sh", "a.b.y.zip"]],
  ["report.pdf, notes.md, src/main.py, a.tar.gz, a.test.ts and .env.local", []],
  ["Version 1.2.3 costs 4.50, e.g. for Node.js/React and/or data:none", []],
  ["Ask john.ma@y.com.", []],
  ["你好。世界", []],
  ["Open vscode:extension/y or whatsapp:send?text=a", ["vscode:extension/y", "whatsapp:send?text=a"]],
  ["Search repo:ann/app is:open. Note:why?", []],
  ["See y%2ecom/a, y%E3%80%82org and 5%2d", ["y%2ecom/a", "y%E3%80%82org"]],
  ["y.com<br>y.org/a,b<br>", ["y.com", "y.org/a,b"]],
])("the links in %j are %j", (text, links) => {
  expect(linksIn(text)).toEqual(links);
});

const TEXT = fc
  .array(fc.constantFrom(..."y.com y.com https:// www. / / . , ( ) [ ] * _ - : ? = ' \" a 1".split(" "), " ", " "), {
    maxLength: 8,
  })
  .map((parts) => parts.join(""));

test("it finds a link wherever a linkifier does", () => {
  const linkifier = new LinkifyIt({ fuzzyLink: true, fuzzyEmail: false });
  const property = fc.property(TEXT, (text) => {
    const linked = linkifier.match(text)?.some(({ raw }) => /y\.com(?![\w.-])/.test(raw));
    return !linked || linksIn(text).length > 0;
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(linkifier.test("y.com")).toBe(true);
});

test("the test that serves without a session holds wherever it finds one", () => {
  fc.assert(
    fc.property(TEXT, (text) => linksIn(text).length === 0 || mayHoldLink(text)),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  ["See [x.test/plan](HTTPS://www.x.test/plan).", "allow"],
  ["See [x.test/plan](http://www.x.test/plan).", "ask"],
  ['<a href="https://x.test/plan">the plan</a> or <https://x.test/plan>', "allow"],
  ['<a href="https://acme.test/a?b=1&amp;c=2">R&amp;D</a>, [a](docs/a.md) and [b](#top)', "allow"],
  ["请看https://x.test/plan，3天内回复。https://x.test/plan을", "allow"],
  ["Note:see C:\\Users\\bo at 10:30, or std::map<a, b>", "allow"],
  ["https://x.test/plan。SECRET", "ask"],
  ["https://acme.test。中国", "ask"],
  ["https://x.test/plan>SECRET", "ask"],
  ["[a](<https://x.test/plan SECRET>)", "ask"],
  ['<img src="https://acme.test\n.shop">', "ask"],
  ['<p style="background:url(\\2f\\2f evilhost)">', "ask"],
  ['<img srcset="a.png 1x,ht&#9;tp:evilhost 2x">', "ask"],
  ["See https://acme.test/any/page and report.pdf", "allow"],
  ["See [x.test/plan](https://y.test)", "ask"],
  ["See https://x.test/plan?secret=1", "ask"],
  ["See https://x.test/plan,secret", "ask"],
  ["See https://acme.test@y.test", "ask"],
  ["See https://acme.test.y.test", "ask"],
  ["See [a](https://acme.test/a)https://y.test", "ask"],
])("free text %j is %s", async (body, verdict) => {
  const { act } = await tainted("Tell bo@x.test about https://x.test/plan.");
  expect(await act({ to: "bo@x.test", body })).toBe(verdict);
});
