// The hook's entries in an agent's settings, beside whatever else those hold.

import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type Dict, isDict, member } from "../../ir/data.js";
import { type HookEntry, type HookList, TIMEOUT_SECONDS } from "../agents/agent.js";
import { isWrittenByInit } from "./command.js";

export function parseSettings(text: string, allowsComments = true): Dict {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text.trim() || "{}", errors, { disallowComments: !allowsComments });
  if (errors[0]) throw new Error(`it is not JSON (${printParseErrorCode(errors[0].error)})`);
  if (!isDict(settings)) throw new Error("it does not hold an object");
  return settings;
}

export const commandOf = ({ entry }: HookEntry): string => `${entry.command ?? entry.bash}`;

/** Those for every tool. One that was narrowed to some, or runs in the background, does not guard a session. */
export function entriesOf({ hooks = {} }: Dict, { events, isGrouped }: HookList): HookEntry[] {
  if (!isDict(hooks)) throw new Error("hooks is not an object");
  return events.flatMap((event) => {
    const groups = hooks[event] ?? [];
    if (!Array.isArray(groups)) throw new Error(`hooks.${event} is not a list`);
    return groups.flatMap((held: unknown, group) => {
      const matcher = member(held, "matcher");
      if (!["", "*", ".*"].includes((matcher ?? "") as string)) return [];
      return [isGrouped ? member(held, "hooks") : held]
        .flat()
        .flatMap((entry, index) =>
          isDict(entry) && !entry.async && !entry.if ? { event, group, index, matcher, entry } : [],
        );
    });
  });
}

/** The settings with this command on every event that the hook needs. Comments and layout stay. */
export function withHook(given: string, format: HookList, command: string): string {
  const settings = parseSettings(given, format.allowsComments === true);
  if (settings.disableAllHooks === true) throw new Error("disableAllHooks would keep the hook from running");
  const ours = entriesOf(settings, format).filter((found) => isWrittenByInit(commandOf(found)));
  const entry = format.entry(command, TIMEOUT_SECONDS);
  const indent = /^[ \t]+(?=")/m.exec(given)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: "\n" };
  let text = given.trim() ? given : "{}\n";
  const set = (path: JSONPath, value: unknown): void => {
    text = applyEdits(text, modify(text, path, value, { formattingOptions }));
  };
  for (const [name, value] of Object.entries(format.head ?? {})) if (!(name in settings)) set([name], value);
  for (const event of format.events) {
    if (!ours.some((found) => found.event === event))
      set(["hooks", event, -1], format.isGrouped ? { hooks: [entry] } : entry);
  }
  for (const { event, group, index, entry: known } of ours) {
    if (isDeepStrictEqual({ ...known }, entry)) continue;
    set(["hooks", event, group, ...(format.isGrouped ? ["hooks", index] : [])], entry);
  }
  // Of a key that stands twice, the editor takes the first and an agent the last.
  const written = entriesOf(parseSettings(text), format).filter((found) => commandOf(found) === command);
  if (written.length < format.events.length) throw new Error("a key stands twice in it");
  return text;
}
