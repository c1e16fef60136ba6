import { parsePath } from "../path.js";
import type { Folders, ShellRecord } from "../records.js";
import { Analysis } from "./analysis.js";
import { known } from "./field.js";
import type { ShellState } from "./state.js";
import { readSyntax } from "./syntax.js";
import { walk, walkInside } from "./walk.js";

/**
 * Reads a line of bash without running it. Past a limit it is opaque, and has the commands found until then. A `base`
 * is always ".", and keeps the `relative` of its paths at the working folder.
 */
export function parseShell(text: string, given: Folders | undefined, base?: string): ShellRecord {
  const folders = base === undefined ? given : { cwd: given?.cwd, home: given?.home };
  const cwd = parsePath(".", folders)?.text ?? null;
  const home = parsePath("~", folders)?.text ?? null;
  const analysis = new Analysis({ walk, walkInside }, folders, cwd, home);
  const variables = new Map([["IFS", [known(" \t\n")]]]);
  if (home !== null) variables.set("HOME", [known(home)]);
  const state: ShellState = { folders: [cwd], previous: [null], saved: null, variables, ended: false };
  const outermost = { analysis, state, input: null, targets: [], env: [], depth: 0 };
  // Shells differ on whether a NUL is dropped or ends the line.
  analysis.opaque = text.includes("\0");
  try {
    walk(readSyntax(text.replaceAll("\0", ""), analysis), outermost);
    for (const [body, frame] of analysis.uncalled) walk(body, frame);
  } catch {
    analysis.opaque = true;
  }
  const { commands, opaque, downloads, scripts } = analysis;
  return { text, commands, opaque, downloads, scripts, unplaced: [...analysis.unplaced] };
}
