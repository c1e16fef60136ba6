import fc from "fast-check";
import { expect, test } from "vitest";
import { compileRegex } from "../../ir/regex.js";
import { parseEmail } from "../../parsed/email.js";
import { compileGlob, globToRegex } from "../../parsed/glob.js";
import { parsePath } from "../../parsed/path.js";
import { parseHost, parseUrl } from "../../parsed/url.js";

test.each([
  ["HTTPS://WWW.A.TEST.:443/%7euser//b/../c?q=1#f", "https://www.a.test/~user/c?q=1#f"],
  ["a.test:8080/a", "https://a.test:8080/a"],
  ["a.test/a^b%5E|%7c", "https://a.test/a^b^||"],
  [".test://a.example/x", undefined],
  ["https://*.a.test/", undefined],
  ["//a.test", "https://a.test/"],
  ["[::1]:80", "https://[::1]:80/"],
  ["bücher.test/a%2fb", "https://xn--bcher-kva.test/a%2Fb"],
  ["ssh://A.Test./x", "ssh://a.test/x"],
  ["http://0x7f.1/", "http://127.0.0.1/"],
  ["file:///etc/hosts", "file:///etc/hosts"],
  ["mailto:a@b.test", "mailto:a@b.test"],
  ...[
    "",
    "/a",
    "https://",
    "https://.",
    "https:a.test",
    "https:///a.test",
    "https://u@a.test",
    "https://@a.test",
    "user:secret@a.test/b",
    "a.test:80@b.test",
    "a.test:/b",
    "localhost:",
    "a.test\\b",
    "a.te\tst",
    " a.test",
    "javascript:1/x",
    "a.test/b//../c",
  ].map((text) => [text, undefined]),
])("the URL %j", (text, normal) => {
  expect(parseUrl(text)?.text).toBe(normal);
});

test.each([
  [" Ann@Shop.Test. ", "ann@shop.test"],
  ['"Lee, Ann" <ann+1@bücher.test>', "ann+1@xn--bcher-kva.test"],
  ["a@x.test <a@x.test>", "a@x.test"],
  ...[
    "a",
    "a@",
    "a@b@c.test",
    "a@x.test, b@x.test",
    "a@x.test b@x.test",
    "e@y.test <a@x.test>",
    "<e@y.test> <a@x.test>",
    "a@x.test\nBcc: e@y.test",
    "e%y.test@x.test",
    "\u212a@x.test",
    "a@x.test/b",
    "a@x..test",
  ].map((text) => [text, undefined]),
])("the address %j", (text, normal) => {
  expect(parseEmail(text)?.text).toBe(normal);
});

test.each([
  ["a/./b/../c/", undefined, "/w/a/c", "a/c"],
  ["../../..", undefined, "/", ".."],
  ["~", undefined, "/h", "../h"],
  ["a", "~/notes", "/h/notes/a", "a"],
  ["//w", undefined, "/w", "."],
  ...["", "file:///a", "C:/a", "a\\b", "a\0", "~root/a"].map((text) => [text, undefined, undefined, undefined]),
])("the path %j from %s", (text, base, normal, relative) => {
  const path = parsePath(text, { cwd: "/w", home: "/h" }, base);
  expect([path?.text, path?.relative]).toEqual([normal, relative]);
});

test("a relative path needs an absolute start", () => {
  expect([parsePath("a", undefined), parsePath("a", { cwd: "w" }), parsePath("~/a", { cwd: "/w" })]).toEqual([
    null,
    null,
    null,
  ]);
});

test.each([
  ["/a/**", "/a", true],
  ["/a/**", "/ab", false],
  ["/a/*", "/a/.b", true],
  ["/a/*", "/a/b/c", false],
  ["**/b/**/*.c", "b/x.c", true],
  ["a?[b]", "a?[b]", true],
])("the glob %s on %s", (pattern, text, matches) => {
  expect(compileGlob(pattern)(text)).toBe(matches);
});

test("a glob and its regex match alike", () => {
  const textOf = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 7 }).map((list) => list.join(""));
  fc.assert(
    fc.property(textOf("a", ".", "/", "*", "**", "/**/"), textOf("a", ".", "/", "\n"), (pattern, text) => {
      expect(compileRegex(globToRegex(pattern))(text)).toBe(compileGlob(pattern)(text));
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("a host is what the URL parser makes of it", () => {
  const parts = fc.array(fc.constantFrom("a", "Z", "0", "0x", "f", "-", ".", "xn--", "test"), {
    minLength: 1,
    maxLength: 6,
  });
  fc.assert(
    fc.property(parts, (list) => {
      const url = `https://${list.join("")}`;
      expect(parseHost(list.join(""))).toBe((URL.canParse(url) && new URL(url).hostname.replace(/\.+$/, "")) || null);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
