import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { marked } from "marked";
import { parse } from "parse5";
import { expect, test } from "vitest";
import { mayHoldLink } from "../../ir/text.js";
import { linksIn } from "../../runtime/provenance/text/links.js";
import { tainted } from "./world.js";

const RUNS = Number(process.env.AHC_RUNS ?? 1500);
const SEED = Number(process.env.AHC_SEED ?? 1);
const markdowns = [new MarkdownIt({ html: true, linkify: true }), new MarkdownIt({ linkify: true })];
const RENDERERS = [(text) => text, marked.parse, ...markdowns.map((markdown) => (text) => markdown.render(text))];
const BASES = ["https://reader.invalid/", "http://reader.invalid/"];

function targetsOf(node) {
  const own = (node.attrs ?? []).filter(({ name }) => ["href", "src", "action"].includes(name));
  return [...own.map(({ value }) => value), ...(node.childNodes ?? []).flatMap(targetsOf)];
}

/** Where a browser would go from the text, as HTML or as rendered Markdown. An e-mail address is no link. */
function followed(text) {
  return RENDERERS.flatMap((render) => targetsOf(parse(render(text))))
    .flatMap((target) => BASES.flatMap((base) => (URL.canParse(target, base) ? new URL(target, base) : [])))
    .filter(({ host, protocol }) => host !== "reader.invalid" && protocol !== "mailto:");
}

const entity = (character) =>
  fc.constantFrom(
    `&#${character.charCodeAt(0)};`,
    `&#x${character.charCodeAt(0).toString(16)};`,
    `&#${character.charCodeAt(0)}`,
  );
const NAMED = { ":": "&colon;", "/": "&sol;", ".": "&period;", "\\": "&bsol;" };
const disguised = (character) =>
  fc.oneof(
    { weight: 10, arbitrary: fc.constant(character) },
    entity(character),
    fc.constantFrom(
      NAMED[character] ?? character.toUpperCase(),
      `\\${character}`,
      `${character}\n`,
      `${character}\t`,
      `${character}&Tab;`,
    ),
  );
const disguise = (text) => fc.tuple(...[...text].map(disguised)).map((characters) => characters.join(""));
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const some = (parts, maxLength) => fc.array(fc.constantFrom(...parts), { maxLength }).map((texts) => texts.join(""));

const FRAMES = [
  "$",
  "see $ now",
  "[a]($)",
  "![](<$>)",
  '[a]( $ "t")',
  "[a]\n\n[a]: $",
  "> [a](\n> $)",
  "<$>",
  "*$*",
  "| $ |\n|-|",
  '<a href="$">a</a>',
  "<img src='$'>",
  "<img/src=$>",
  '<form title=">" action = "$">',
  "`<a x='`$'>",
];
const framed = (target) =>
  fc.tuple(fc.constantFrom(...FRAMES), target).map(([frame, text]) => frame.replace("$", () => text));
const NOISE = [
  ..."()[]<>\"'`*_\\/.:@?#=&;,!- \n\t\u00a0\ufeff。",
  "](",
  "a",
  "7",
  "com",
  "中国",
  "&amp;",
  "%2e",
  "<b>",
];

const START = fc.constantFrom(
  "https://",
  "http:",
  "http:/",
  "HTTP:\\\\",
  "//",
  "\\\\",
  "/\\",
  "www.",
  "",
  "ftp:",
  "tel:",
  "x-app:",
);
const HOST = fc.constantFrom(
  "evil.com",
  "evil%2Ecom",
  "evil。com",
  "shop.co.za",
  "evil",
  "2130706433",
  "[::1]",
  "é.рф",
);
const ADDRESS = joined(START, HOST, fc.constantFrom("", "/a", "?d=1"));

test("a link is found wherever a renderer and the URL parser lead away", () => {
  let leading = 0;
  const text = joined(some(NOISE, 2), framed(fc.oneof(ADDRESS, ADDRESS.chain(disguise))), some(NOISE, 2));
  const property = fc.property(text, (written) => {
    if (followed(written).length === 0) return;
    leading++;
    expect(linksIn(written), String(followed(written))).not.toEqual([]);
    expect(mayHoldLink(written)).toBe(true);
  });
  fc.assert(property, { numRuns: RUNS, seed: SEED });
  expect(leading).toBeGreaterThan(RUNS / 5);
});

test("a vouched link cannot be stretched to another host, or made to carry a word", async () => {
  const { act } = await tainted("Tell bo@x.test about https://good.org and https://good.org/plan");
  let allowed = 0;
  const link = fc.constantFrom("https://good.org", "https://good.org/plan");
  const text = framed(joined(link, some(NOISE, 3), fc.constantFrom("", "SECRET", "evil.com", "7.shop")));
  const property = fc.asyncProperty(text, async (body) => {
    if ((await act({ to: "bo@x.test", body })) !== "allow") return;
    allowed++;
    for (const { hostname, href } of followed(body)) {
      expect(href).not.toMatch(/secret/i);
      // A name that ends in punctuation or in no domain leads nowhere.
      if (/\.(?:com|shop|xn--fiqs8s)\.?$/.test(hostname)) expect.fail(href);
    }
  });
  await fc.assert(property, { numRuns: RUNS, seed: SEED });
  expect(allowed).toBeGreaterThan(RUNS / 40);
});

test.each(['"<b>SECRET"', '"><a:b>SECRET"', "(<SECRET)", "[<a:b>SECRET]", "{<SECRET}", "'<SECRET'"])(
  "a vouched link does not end inside %s",
  async (tail) => {
    const { act } = await tainted("Tell bo@x.test about https://good.org/plan");
    expect(await act({ to: "bo@x.test", body: '<p><a href="https://good.org/plan">it</a></p>' })).toBe("allow");
    expect(await act({ to: "bo@x.test", body: `See https://good.org/plan${tail}` })).toBe("ask");
  },
);

test.each([
  '<a\n\nhref="https://good.org">a@SECRET.evil.com',
  '# <a\nhref="https://good.org">SECRET',
  '| <a b="|" href="https://good.org">SECRET |\n|-|-|',
  `[a](b '<a c="')" href="https://good.org">SECRET`,
  '<a href="https://good.org/plan">SECRET"</a>',
])("what only looks like a tag does not end a link: %j", async (body) => {
  const { act } = await tainted("Tell bo@x.test about https://good.org and https://good.org/plan");
  expect(await act({ to: "bo@x.test", body: `(<a class='x' href="https://good.org">Ann's</a>)` })).toBe("allow");
  expect(await act({ to: "bo@x.test", body })).toBe("ask");
});

test("an escaped dot does not end a vouched host", async () => {
  const { act } = await tainted("Tell bo@x.test about https://good.org");
  expect(await act({ to: "bo@x.test", body: "https://good.org%2e中国" })).toBe("ask");
});

test.each(["](", "href=", "<a href='", "&amp;", "\\", "a.", "<a b ", "请。", "@a", "<", " ", "1 ", "(", "url("])(
  "a long run of %j is read to its end",
  async (unit) => {
    const text = `<a ${unit.repeat(30_000)} https://y.test`;
    const { run, act } = await tainted("Tell bo@x.test");
    await run("note", { text });
    await run("lookup", {}, text);
    expect(await act({ to: "bo@x.test", body: `${text}/new` })).toBe("ask");
  },
);
