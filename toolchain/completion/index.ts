import { type Document, isMap, isPair, isScalar, isSeq, parseDocument, visit } from "yaml";
import type { WorldAction } from "../../compiler/check/actions.js";
import { Reporter } from "../../compiler/check/reporter.js";
import { checkWorld, type World } from "../../compiler/check/world.js";
import { ignore } from "../../compiler/diagnostics/diagnostic.js";
import type { Path } from "../../compiler/document/manifest.js";
import { readManifest } from "../../compiler/read/index.js";
import { completeCondition } from "./conditions.js";
import { type CompletionItem, keysAt, valuesAt } from "./keys.js";

export interface Completion {
  /** Where the word begins that a suggestion replaces. */
  readonly from: number;
  readonly suggestions: readonly CompletionItem[];
}

/** Stands in for the word at the cursor, so that the parser says where that is. */
const MARK = "ahcCursor";
const EXPRESSION_KEYS = ["when", "unless", "never", "vouched_when", "error_when", "by", "sum", "last", "key"];

/** Whether the files that a text includes may be read. */
type MayRead = (text: string) => boolean;

interface CursorPlace {
  /** Of the value at the cursor or, for a key, of its mapping. */
  readonly path: Path;
  /** The other keys of that mapping. Absent for a value. */
  readonly siblings?: readonly unknown[];
  /** The scalar's text up to the cursor. */
  readonly before: string;
  readonly written: Document;
}

function placeOfMark(text: string): CursorPlace | undefined {
  const document = parseDocument(text, { uniqueKeys: false });
  let place: CursorPlace | undefined;
  visit(document, {
    Scalar(role, node, ancestors) {
      const [before = "", after] = String(node.value).split(MARK);
      if (after === undefined) return undefined;
      const line = [...ancestors.slice(0, role === "key" ? -1 : undefined), node];
      const path = line.flatMap((parent, index): (string | number)[] => {
        if (isPair(parent)) return [String(parent.key)];
        return isSeq(parent) ? [parent.items.indexOf(line[index + 1])] : [];
      });
      const map = ancestors.at(-2);
      const siblings =
        role === "key" && isMap(map) ? map.items.map(({ key }) => isScalar(key) && key.value) : undefined;
      place = { path, siblings, before, written: document };
      return visit.BREAK;
    },
  });
  return place;
}

function worldOf(text: string, file: string): World | null {
  const manifest = readManifest(text, file);
  return manifest && checkWorld({ manifest, report: new Reporter(manifest, ignore) });
}

/** The actions that the part at this place is about. It may be too unfinished to be in the world's document. */
function actionsAt({ path: [section, key], written }: CursorPlace, world: World): readonly WorldAction[] {
  if (section === "actions") return world.select(String(key), []);
  const selector = written.getIn([section, key, "actions"], true);
  const names = (isSeq(selector) ? selector.items : [selector]).filter(isScalar).map(({ value }) => String(value));
  return world.select(names.length > 0 ? names : undefined, []);
}

function suggest(text: string, file: string, mayRead: MayRead, isLineStart: boolean): CompletionItem[] {
  const place = placeOfMark(text);
  if (!place) return [];
  const { path, siblings, before } = place;
  if (siblings) return keysAt(path).filter(({ label }) => !siblings.includes(label));
  const key = path.findLast((part) => typeof part === "string") as string;
  const isExpression = EXPRESSION_KEYS.includes(key) || (path[0] === "let" && path.length === 2);
  const isName = path.length > 1 && (key === "actions" || key === "profile");
  const world = (isExpression || isName) && mayRead(text) && worldOf(text, file);
  if (!world) return [...valuesAt(path), ...(isLineStart ? keysAt(path) : [])];
  if (isExpression) return completeCondition(before, world, actionsAt(place, world));
  const names = key === "profile" ? Object.keys(world.document.profiles ?? {}) : [...world.actions.keys()];
  return names.map((label) => ({ label, kind: "value" }));
}

/** What may be written at `offset` of a manifest's text, which need not be valid. */
export function complete(text: string, offset: number, file: string, mayRead: MayRead = () => true): Completion {
  const start = text.slice(0, offset).lastIndexOf("\n") + 1;
  const from = start + text.slice(start, offset).search(/\b\w*$|$/);
  const marked = text.slice(0, from) + MARK + text.slice(offset);
  const all = suggest(marked, file, mayRead, /^[\s-]*$/.test(text.slice(start, from)));
  const suggestions = all.filter(({ label }, index) => all.findIndex((other) => other.label === label) === index);
  return { from, suggestions };
}
