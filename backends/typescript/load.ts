import { type Engine, failingClosed } from "../../ir/engine.js";
import type * as helperTypes from "./library/all.js";
import * as core from "./library/core.js";
import type { TypeScriptProgram } from "./program.js";

/** Runs the program on the helpers that this process has, in place of a copy of their text, or on `own` ones. */
export async function loadProgram(
  { code, helpers }: TypeScriptProgram,
  own: Partial<typeof helperTypes> = {},
): Promise<Engine> {
  const library = {
    ...core,
    ...(helpers.includes("compileRegex") && (await import("../../ir/regex.js"))),
    ...(helpers.includes("parseShell") && (await import("../../parsed/shell/parse.js"))),
    ...(helpers.includes("decimalSum") && (await import("../../ir/decimal.js"))),
    ...own,
  };
  return { decide: new Function("library", `"use strict";\n${code.text}\nreturn decide;`)(() => library) };
}

/** Runs the text of a `policy.mjs`, which may have been edited since it was built. */
export async function loadModule(text: string): Promise<Engine> {
  const { decide } = await import(`data:text/javascript;base64,${Buffer.from(text).toString("base64")}`).catch(
    (error: Error) => {
      throw new Error(`policy.mjs does not load: ${error.message}`);
    },
  );
  if (typeof decide !== "function") throw new Error("policy.mjs does not export `decide`.");
  return failingClosed(decide);
}
