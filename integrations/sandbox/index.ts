// Confines a program by the operating system: bubblewrap on Linux, Seatbelt on macOS.

import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { SandboxSettings } from "../../ir/policy.js";
import { makePrivateFolder } from "../../runtime/files/disk.js";
import { secretFile } from "../../runtime/key.js";
import { loadOptional } from "../../runtime/optional.js";
import { shellWord } from "../local/shell-word.js";
import type { Installation } from "../protection/own-files.js";
import { limitsOf } from "./limits.js";

export interface Confined {
  /** What to run in the command's place, until `close`. */
  readonly command: readonly [string, ...string[]];
  close(): Promise<void>;
}

/** Throws unless the sandbox has really run a program. */
export async function confine(
  command: readonly string[],
  section: SandboxSettings,
  installation: Installation,
): Promise<Confined> {
  const { SandboxManager, SandboxRuntimeConfigSchema } = await loadOptional(
    "The sandbox",
    "@anthropic-ai/sandbox-runtime",
    () => import("@anthropic-ai/sandbox-runtime"),
  );
  // Only what exists can be hidden, and a key may be made while the program runs.
  makePrivateFolder(secretFile(""));
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ahc-sandbox-")));
  const wrap = async (words: readonly string[]): Promise<[string, ...string[]]> => {
    const line = `export TMPDIR=${shellWord(scratch)}; exec -- ${words.map(shellWord).join(" ")}`;
    return ["/bin/sh", "-c", `exec ${await SandboxManager.wrapWithSandbox(line)}`];
  };
  const close = async (): Promise<void> => {
    await SandboxManager.reset();
    rmSync(scratch, { recursive: true, force: true });
  };
  try {
    if (process.platform === "win32") throw new Error("it needs Linux or macOS");
    const limits = SandboxRuntimeConfigSchema.safeParse(limitsOf(section, installation, scratch));
    if (!limits.success) throw new Error(limits.error.issues.map(({ message }) => message).join(" "));
    // A warning means that some limit would not hold.
    const { errors, warnings } = SandboxManager.checkDependencies();
    if (errors.length + warnings.length > 0) throw new Error([...errors, ...warnings].join(", "));
    await SandboxManager.initialize(limits.data);
    const [shell, ...probe] = await wrap(["true"]);
    await promisify(execFile)(shell, probe);
    SandboxManager.cleanupAfterCommand();
    return { command: await wrap(command), close };
  } catch (cause) {
    await close();
    const { stderr, message } = cause as Error & { stderr?: string };
    throw new Error(
      `the sandbox did not start, so nothing was run: ${stderr?.trim() || message.split("\n")[0]?.slice(0, 400)}`,
      { cause },
    );
  }
}
