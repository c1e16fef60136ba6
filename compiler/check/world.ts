import type { Declaration } from "../../ir/action.js";
import { getOrInsert, groupBy } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { NodePart, Path } from "../document/manifest.js";
import type { ManifestDocument } from "../document/schema.js";
import { CLASS_CAPABILITIES, checkActions, type WorldAction } from "./actions.js";
import { checkCallers, type WorldCallers } from "./callers.js";
import { checkDeclarations, type DeclarationReader } from "./declarations.js";
import { checkTools, type WorldTool } from "./tools.js";
import { checkZones, type Zones } from "./zones.js";

/** A manifest with its names resolved and its defaults filled in. Its conditions are checked for each action, later. */
export interface World extends DeclarationReader {
  readonly document: ManifestDocument;
  readonly actions: ReadonlyMap<string, WorldAction>;
  readonly tools: readonly WorldTool[];
  readonly callers: WorldCallers;
  readonly zones: Zones;
  readonly context: readonly Declaration[];
  readonly channels: ReadonlySet<string>;
  /** The actions that a name, an `@tag` or a list of them stands for. Without any, all actions. */
  readonly select: (
    selector: string | readonly string[] | undefined,
    path: Path,
    part?: NodePart,
  ) => readonly WorldAction[];
}

export function checkWorld(reading: DeclarationReader): World {
  const { manifest, report } = reading;
  const { document } = manifest;
  const actions = checkActions(reading);
  if (actions.size === 0 && !manifest.dropped.some(([section]) => section === "actions" || section === "include")) {
    report.warn(["actions"], "the manifest has no actions, so every call is denied");
  }
  const declared = checkDeclarations(document.context, ["context"], { open: true }, reading);
  const folders = ["cwd", "home", "project"]
    .filter((name) => !document.context?.[name])
    .map((name): Declaration => ({ name, type: "path", required: false }));
  return {
    ...reading,
    document,
    actions,
    tools: checkTools(reading, actions),
    callers: checkCallers(reading, actions.values()),
    zones: checkZones(reading, actions),
    context: [...declared, ...folders],
    channels: new Set([...actions.values()].map(({ channel }) => channel)),
    select: selector(actions, reading),
  };
}

function selector(actions: ReadonlyMap<string, WorldAction>, { manifest, report }: DeclarationReader): World["select"] {
  const everything = [...actions.values()];
  const tagged = new Map(Object.keys(CLASS_CAPABILITIES).map((name): [string, WorldAction[]] => [`@${name}`, []]));
  for (const action of everything) {
    for (const tag of action.tags) getOrInsert(tagged, `@${tag}`, () => []).push(action);
  }
  for (const { name, path } of everything.filter((action) => tagged.has(action.name))) {
    const hint = "rename the action, and name the tool under `tools`";
    report.error(path, `${quote(name)} also stands for a tag`, { part: "key", hint });
  }
  const selections = new Map([...groupBy(everything, ({ name }) => name), ...tagged]);
  const selectOne = (name: string, path: Path, part?: NodePart): readonly WorldAction[] => {
    const found = selections.get(name);
    if (found) return found;
    if (!name.startsWith("@")) report.checkKnown("action", "actions", name, path, selections, part);
    else if (!manifest.dropped.some(([section]) => section === "actions")) {
      const message = `no action has the tag ${quote(name.slice(1))}`;
      const details = { part, hint: didYouMean(name, tagged.keys()) };
      if (!manifest.isIncluded(path)) report.error(path, message, details);
      // An included file may speak of a tag that this manifest has no use for, but hardly of one so like its own.
      else if (details.hint && !manifest.sourceOf(path).file.startsWith("packs/")) report.warn(path, message, details);
    }
    return [];
  };
  return (names, path, part) => {
    if (names === undefined) return everything;
    if (typeof names === "string") return selectOne(names, path, part);
    return [...new Set(names.flatMap((name, index) => selectOne(name, [...path, index])))];
  };
}
