import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { projectPath } from "../support/cli.js";

const docs = readdirSync(projectPath("docs"), { recursive: true }).map((name) => join("docs", name));
const pages = ["README.md", "CHANGELOG.md", ...docs].filter((page) => page.endsWith(".md"));

const proseOf = (page) => readFileSync(projectPath(page), "utf8").replace(/^( *)(`{3,})[\s\S]*?^\1\2$/gm, "");

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("the links of %s lead somewhere", (page) => {
  const links = Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g), ([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(projectPath(target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});
