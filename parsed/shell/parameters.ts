import type { ParameterExpansionPart, Word } from "unbash";
import type { ShellFrame } from "./analysis.js";
import { assignmentField, baseName, type Field, guessed, isKnown, join, known, sourcesOf, unknown } from "./field.js";
import { addRecord } from "./record.js";
import type { ShellState } from "./state.js";

export function folderField(folders: ShellState["folders"]): Field | undefined {
  const [folder] = folders;
  if (folder == null) return undefined;
  return folders.length === 1 ? known(folder) : guessed(known(folder));
}

function lookUp(name: string, { state, analysis }: ShellFrame): readonly Field[] | undefined {
  const assigned = state.variables.get(name === "*" ? "@" : name);
  if (assigned) return analysis.doubted.has(name) ? assigned.map(guessed) : assigned;
  if (name === "HOME" && analysis.home === null) analysis.missesHome = true;
  let field: Field | undefined;
  if (/^[1-9]/.test(name)) field = state.variables.get("@")?.[Number(name) - 1];
  else if (name === "PWD") field = folderField(state.folders);
  else if (name === "OLDPWD") field = folderField(state.previous);
  else if (name === "SHELL") field = guessed(known("/bin/sh"));
  else if (name === "TMPDIR") field = guessed(known("/tmp"));
  else if (name === "USER" && analysis.home) field = guessed(known(baseName(analysis.home)));
  return field && [field];
}

/** `$name`, where `written` stands for it if it is not known. */
export function expandVariable(name: string, written: string, frame: ShellFrame): readonly Field[] {
  const value = lookUp(name, frame) ?? [unknown(written)];
  if (name === "*") return [join(value, " ")];
  // An array gives its first item, but a guess may have several values.
  return name === "@" || !value.every(isKnown) ? value : value.slice(0, 1);
}

export function expandParameter(
  part: ParameterExpansionPart,
  frame: ShellFrame,
  expandValue: (word: Word, frame: ShellFrame) => Field,
): readonly Field[] {
  const { operation, index, parameter } = part;
  const value = part.prefix ? undefined : lookUp(parameter, frame);
  if (!operation && !part.prefix && !index) return expandVariable(parameter, part.text, frame);
  if (!operation && value && index?.text === "@") return value;

  if (operation?.type === "Default" && !index && !part.prefix && !operation.operator.endsWith("+")) {
    const fallback = expandValue(operation.operand, frame);
    if (operation.operator.endsWith("=")) {
      if (value?.every((field) => field.text === "")) frame.analysis.doubted.add(parameter);
      addRecord([], { ...frame, env: [assignmentField(parameter, [fallback])] });
    }
    if (value?.some((field) => field.text !== "")) return value;
    if (operation.operator.endsWith("?") || fallback.text === "") return [unknown(part.text)];
    return [{ ...guessed(fallback), isDefault: isKnown(fallback) }];
  }

  // `@P` runs the substitutions in the variable's value.
  if (operation?.type === "Transform" && operation.operand.text === "P") frame.analysis.opaque = true;
  if (operation?.type === "Unknown") frame.analysis.opaque = true;
  const sources = frame.analysis.walker.walkInside(part, frame);
  if (value) return value.map((field) => ({ ...guessed(field), sources: sourcesOf([field, unknown("", sources)]) }));
  return [unknown(part.text, sources)];
}

/** `~`, `~user`, `~+` or `~-`. */
export function expandTilde(written: string, frame: ShellFrame): Field {
  const name = { "~": "HOME", "~+": "PWD", "~-": "OLDPWD" }[written];
  if (name) return join(expandVariable(name, written, frame), " ");
  const { home } = frame.analysis;
  const user = written.slice(1);
  if (home && baseName(home) === user) return known(home);
  return guessed(known(user === "root" ? "/root" : `/home/${user}`));
}
