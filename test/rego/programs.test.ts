import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../backends/programs.js";
import { downloadOpa } from "../../backends/rego/opa.js";
import { scratchFolder } from "../support/cli.js";

const PROGRAM = { name: "widget", variable: "WIDGET_BIN", version: "1.2.3", homepage: "widget's home page" };

/** Stands for a package manager: it logs its arguments beside itself and fills the prefix that it is given. */
const MANAGER = `#!/bin/sh
PATH=/usr/bin:/bin
echo "$@" >> "$0.log"
mkdir -p "$5/bin" && touch "$5/bin/widget" && chmod +x "$5/bin/widget"
`;

/** Makes a folder of scripts the whole of PATH. */
function pathWith(scripts) {
  const folder = scratchFolder(scripts);
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  vi.stubEnv("PATH", folder);
  return folder;
}

beforeEach(() => {
  vi.stubEnv("AHC_CACHE_DIR", scratchFolder());
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe("finding a program", () => {
  test("the variable comes before PATH, and a wrong one is an error", async () => {
    const folder = pathWith({ widget: "", other: "" });
    expect(await findProgram(PROGRAM)).toBe(join(folder, "widget"));
    vi.stubEnv("WIDGET_BIN", join(folder, "other"));
    expect(await findProgram(PROGRAM)).toBe(join(folder, "other"));
    vi.stubEnv("WIDGET_BIN", folder);
    await expect(findProgram(PROGRAM)).rejects.toThrow(`WIDGET_BIN is "${folder}"`);
  });

  test.each(["micromamba", "conda"])(
    "concurrent callers install it once with %s, from conda-forge alone",
    async (manager) => {
      const folder = pathWith({ [manager]: MANAGER });
      const found = await Promise.all([1, 2, 3].map(() => findProgram(PROGRAM)));
      expect(new Set([...found, await findProgram(PROGRAM)]).size).toBe(1);
      expect(readFileSync(join(folder, `${manager}.log`), "utf8")).toMatch(
        /^create .* --override-channels -c conda-forge widget=1.2.3\n$/,
      );
    },
  );

  test("an install that failed halfway is not used, and the error says what to do", async () => {
    pathWith({ micromamba: `${MANAGER}exit 1` });
    const fallback = () => Promise.reject(new Error("The fallback failed."));
    const message = /could not install widget=1.2.3.*The fallback failed.*widget's home page.*WIDGET_BIN/s;
    await expect(findProgram({ ...PROGRAM, fallback })).rejects.toThrow(message);
    await expect(findProgram(PROGRAM)).rejects.toThrow("could not be installed");
    await expect(findProgram(PROGRAM)).rejects.toThrow("could not be installed");
  });
});

describe("OPA's release", () => {
  /** Serves `served` with the checksum of `published`, on loopback. */
  async function installFrom(served, published) {
    const checksum = `${createHash("sha256").update(published).digest("hex")}  opa\n`;
    const server = createServer((request, response) => {
      response.statusCode = served ? 200 : 404;
      response.end(request.url.endsWith(".sha256") ? checksum : served);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    pathWith({});
    return findProgram({
      ...PROGRAM,
      fallback: (file) => downloadOpa(`http://127.0.0.1:${server.address().port}`, file),
    });
  }

  test("is installed where there is no package manager", async () => {
    expect(readFileSync(await installFrom("program", "program"), "utf8")).toBe("program");
  });

  test("is not written if its checksum differs", async () => {
    await expect(installFrom("changed", "program")).rejects.toThrow("does not match its published checksum");
    expect(existsSync(join(process.env.AHC_CACHE_DIR, "programs", "widget-1.2.3"))).toBe(false);
  });

  test("names the address that failed", () => expect(installFrom("", "")).rejects.toThrow(/127.0.0.1.* answered 404/));
});
