import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Path } from "../document/manifest.js";
import type { WorldAction } from "./actions.js";
import type { DeclarationReader } from "./declarations.js";
import type { Reporter } from "./reporter.js";

export interface ActionRoute {
  readonly action: WorldAction;
  readonly present: readonly string[];
  readonly absent: readonly string[];
}

export interface WorldTool {
  readonly name: string;
  readonly glob: boolean;
  readonly path: Path;
  readonly routes: readonly ActionRoute[];
}

/** Beyond this many arguments, predicates are not searched for an overlap or a gap. */
const MAX_SEARCHED_ARGUMENTS = 12;

export function literalCharacters({ name }: WorldTool): number {
  return [...name.replaceAll("*", "")].length;
}

/** Exact names first, then globs with the most literal characters. */
export function checkTools(reading: DeclarationReader, actions: ReadonlyMap<string, WorldAction>): WorldTool[] {
  const { report } = reading;
  const tools = new Map(predicateTools(reading, actions).map((tool) => [tool.name, tool]));
  const routed = new Set([...tools.values()].flatMap(({ routes }) => routes.map(({ action }) => action)));
  const serve = (name: string, glob: boolean, action: WorldAction, path: Path): void => {
    const taken = tools.get(name);
    if (!taken) tools.set(name, { name, glob, path, routes: [{ action, present: [], absent: [] }] });
    else if (!taken.routes.some((route) => route.action === action)) {
      const by = taken.path[0] === "predicates" ? "`predicates`" : quote(taken.routes[0]?.action.name);
      report.error(path, `the tool ${quote(name)} is already served by ${by}`, {
        part: path === action.path ? "key" : "value",
      });
    }
  };
  for (const action of actions.values()) {
    const { tools: names } = action.document;
    if (!names && !routed.has(action)) serve(action.name, false, action, action.path);
    if (!names && !routed.has(action) && action.name.includes("*")) {
      report.warn(action.path, "an action's name is no glob", {
        part: "key",
        hint: `write tools: [${quote(action.name)}]`,
      });
    }
    names?.forEach((name, index) => {
      report.checkName(name, [...action.path, "tools", index]);
      serve(name.replace(/\*+/g, "*"), name.includes("*"), action, [...action.path, "tools", index]);
    });
  }
  const all = [...tools.values()];
  const globs = all.filter(({ glob }) => glob).sort((a, b) => literalCharacters(b) - literalCharacters(a));
  return [...all.filter(({ glob }) => !glob), ...globs];
}

function predicateTools(
  { manifest, report }: DeclarationReader,
  actions: ReadonlyMap<string, WorldAction>,
): WorldTool[] {
  return Object.entries(manifest.document.predicates ?? {}).map(([name, entries]) => {
    const path = ["predicates", name];
    report.checkName(name, path, "key");
    const routes = entries.flatMap((entry, index): ActionRoute[] => {
      const action = actions.get(entry.action);
      report.checkKnown("action", "actions", entry.action, [...path, index, "action"], actions);
      const { arg_present: present = [], arg_absent: absent = [] } = entry.match ?? {};
      return action ? [{ action, present: [present].flat(), absent: [absent].flat() }] : [];
    });
    const tool = { name, glob: false, path, routes };
    if (routes.length === entries.length) checkPredicates(tool, report);
    return tool;
  });
}

function checkPredicates({ name, path, routes }: WorldTool, report: Reporter): void {
  const params = routes.flatMap(({ action }) => action.params.map((param) => param.name));
  routes.forEach(({ present, absent }, index) => {
    for (const argument of [...present, ...absent]) {
      report.checkName(argument, [...path, index, "match"]);
      if (params.includes(argument)) continue;
      const hint = didYouMean(argument, params);
      const message = `no action of this tool has a param ${quote(argument)}`;
      if (routes.every(({ action }) => !action.open)) report.error([...path, index, "match"], message, { hint });
      else if (hint) report.warn([...path, index, "match"], message, { hint });
    }
  });

  const tested = [...new Set(routes.flatMap(({ present, absent }) => [...present, ...absent]))];
  if (tested.length > MAX_SEARCHED_ARGUMENTS) return;
  const matchCounts = Array.from({ length: 2 ** tested.length }, (_, bits) => {
    const isSent = (argument: string): boolean => (bits & (1 << tested.indexOf(argument))) !== 0;
    return routes.filter(({ present, absent }) => present.every(isSent) && !absent.some(isSent)).length;
  });
  const details = { part: "key", hint: "exactly one entry must match, or the call is denied" } as const;
  if (matchCounts.some((count) => count > 1))
    report.warn(path, `the predicates of ${quote(name)} can overlap`, details);
  if (matchCounts.includes(0)) report.warn(path, `the predicates of ${quote(name)} leave a gap`, details);
}
