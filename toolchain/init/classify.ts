import type { ActionDocument } from "../../compiler/document/action.js";
import type { ListedTool } from "./tool-list.js";

const READING_VERBS = new Set("get list read search find describe view show lookup count".split(" "));
const CHANGING_WORDS = new Set(
  (
    "add and append apply approve buy cancel clear commit create delete deploy destroy drop edit erase eval exec " +
    "execute forward grant insert install invite kill merge modify move or patch pay post publish purge push put " +
    "remove rename replace reply reset revoke run save send set share submit then transfer update upload wipe write"
  ).split(" "),
);

export interface Classified extends Pick<ActionDocument, "action_class" | "containment"> {
  /** For the person who reviews the draft. */
  readonly why: string;
}

/** Name and annotations both come from the tool's provider, so taint stops a call unless all of them say it is safe. */
export function classify({ name, annotations }: ListedTool): Classified {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
  const { readOnlyHint, destructiveHint, openWorldHint } = annotations;
  const mayChange =
    words.some((word) => CHANGING_WORDS.has(word)) || destructiveHint === true || readOnlyHint === false;
  const isNamedAsRead = READING_VERBS.has(words[0] ?? "");
  if (!mayChange && readOnlyHint === true && openWorldHint === false) {
    return { action_class: "read_only", why: "It claims to only read, and to stay inside." };
  }
  if (!mayChange && (readOnlyHint === true || isNamedAsRead)) {
    const why = `It ${readOnlyHint ? "claims to only read" : "is named like a read"}, but its arguments may carry data out.`;
    return { action_class: "read_only", containment: "arguments", why };
  }
  if (openWorldHint === false) {
    return { action_class: "irreversible_internal", why: "It claims to stay inside, and may change things for good." };
  }
  return { action_class: "external_boundary", why: "It may act on the outside world." };
}
