import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { findProgram } from "../programs.js";

const VERSION = "1.17.0";
const RELEASE = `https://github.com/open-policy-agent/opa/releases/download/v${VERSION}`;

const ASSETS: Readonly<Record<string, string>> = {
  "linux x64": "opa_linux_amd64_static",
  "linux arm64": "opa_linux_arm64_static",
  "darwin x64": "opa_darwin_amd64",
  "darwin arm64": "opa_darwin_arm64_static",
  "win32 x64": "opa_windows_amd64.exe",
};

/** The path of the `opa` program, which alone can compile Rego. */
export function findOpa(): Promise<string> {
  return findProgram({
    name: "opa",
    variable: "OPA_BIN",
    version: VERSION,
    homepage: "https://www.openpolicyagent.org/docs",
    fallback: (file) => downloadOpa(RELEASE, file),
  });
}

/** Writes this platform's executable from a release, unless it differs from the checksum published with it. */
export async function downloadOpa(release: string, file: string): Promise<void> {
  const platform = `${process.platform} ${process.arch}`;
  const asset = ASSETS[platform];
  if (!asset) throw new Error(`OPA has no release for ${platform}.`);
  const url = `${release}/${asset}`;
  const [expected] = (await download(`${url}.sha256`)).toString().split(/\s/);
  const executable = await download(url);
  if (createHash("sha256").update(executable).digest("hex") !== expected) {
    throw new Error(`${url} does not match its published checksum.`);
  }
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, executable, { mode: 0o755 });
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(300_000) }).catch((error: Error) => {
    throw new Error(`${url} could not be fetched: ${((error.cause ?? error) as Error).message}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}
