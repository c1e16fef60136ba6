import { and, exists, field, isIn, isLiteral, literalList, not, or, REQUEST, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard, Tool } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { escapeRegex } from "../../parsed/glob.js";
import { type ActionRoute, literalCharacters, type WorldTool } from "../check/tools.js";
import type { World } from "../check/world.js";
import { guard } from "./builder.js";
import { ARGS, DATA, HAS_NOW } from "./request.js";
import { expiry, NO_CLOCK } from "./rules.js";

export function lowerEntry(world: World): Guard[] {
  const reason = "INVALID_REQUEST";
  const isDeclared = isIn(variable("held", "string"), literalList(world.zones.dataClasses));
  const guards = [
    guard("request", not({ op: "wellFormed", operands: [REQUEST] }), null, {
      reason,
      message:
        "A request is an object with a string `tool`, and optionally objects `args` and `context`, strings `actor` and `trust`, lists of strings `taint` and `data`, and `meta`.",
      written: { text: "the request is malformed" },
    }),
    guard("request", exists(DATA, "held", not(isDeclared)), null, {
      reason,
      message: "The request's `data` names a class that the manifest does not declare.",
      written: { text: "`data` names a class that is not declared" },
    }),
  ];
  const expires = world.document.manifest?.expires;
  if (expires === undefined) return guards;
  const path = ["manifest", "expires"];
  const source = world.manifest.sourceOf(path);
  const { when, ...expired } = expiry(expires, path, world);
  const message = "The policy has expired, so every call is denied until it is renewed.";
  return [
    ...guards,
    guard("request", not(HAS_NOW), null, { ...NO_CLOCK, source }),
    guard("request", when, null, { ...expired, message, source }),
  ];
}

export function lowerTools(world: World, guardsByAction: ReadonlyMap<string, readonly Guard[]>): Tool[] {
  const ties = tiesAmong(world.tools.filter(({ glob }) => glob));
  return world.tools.map((tool) => {
    const routes = tool.routes.map((route) => ({ action: route.action.name, when: matches(route) }));
    const conditions = routes.map(({ when }) => when);
    const overlaps = conditions.map((when, index) => and(when, or(...conditions.slice(index + 1))));
    const rivals = (ties.get(tool) ?? []).map((other) => fitsRival(tool, other, world));
    const source = tool.path[0] === "predicates" || rivals.length > 0 ? world.manifest.sourceOf(tool.path) : undefined;
    const guards = [
      guard("resolution", or(...overlaps, ...rivals), null, {
        reason: "AMBIGUOUS_PREDICATE_MATCH",
        message: "More than one action fits this call.",
        source,
      }),
      guard("resolution", not(or(...conditions)), null, {
        reason: "NO_PREDICATE_MATCH",
        message: "No action of this tool fits these arguments.",
        source,
      }),
      // The last route is the only one left by then.
      ...routes.flatMap(({ action, when }, index) =>
        (guardsByAction.get(action) ?? []).map((inner) =>
          index === routes.length - 1 ? inner : { ...inner, when: and(when, inner.when) },
        ),
      ),
    ].filter(({ when }) => !isLiteral(when, false));
    return { name: tool.name, glob: tool.glob, guards, routes };
  });
}

function matches({ present, absent }: ActionRoute): Expression {
  const isFilled = (name: string): Expression => ({ op: "filled", operands: [field(ARGS, name)] });
  return and(...present.map(isFilled), ...absent.map((name) => not(isFilled(name))));
}

/** For each glob, the later ones of other actions that have as many literal characters and may fit the same name. */
function tiesAmong(globs: readonly WorldTool[]): Map<WorldTool, WorldTool[]> {
  const shapes = globs.map((tool, index) => {
    const parts = tool.name.split("*");
    return { tool, index, start: `${literalCharacters(tool)} ${parts[0]}`, end: parts.at(-1) as string };
  });
  // In this order, all that begin as one does come right after it, so that not every pair need be tried.
  shapes.sort((a, b) => Number(a.start > b.start) - Number(a.start < b.start));
  const ties = new Map(globs.map((tool): [WorldTool, WorldTool[]] => [tool, []]));
  shapes.forEach((one, position) => {
    for (let next = position + 1; next < shapes.length; next++) {
      const other = shapes[next] as typeof one;
      if (!other.start.startsWith(one.start)) break;
      if (!one.end.endsWith(other.end) && !other.end.endsWith(one.end)) continue;
      if (one.tool.routes[0]?.action === other.tool.routes[0]?.action) continue;
      const [earlier, later] = one.index < other.index ? [one, other] : [other, one];
      ties.get(earlier.tool)?.push(later.tool);
    }
  });
  return ties;
}

function fitsRival(tool: WorldTool, rival: WorldTool, { report }: World): Expression {
  const names = `${quote(rival.name)} and ${quote(tool.name)}`;
  report.warn(rival.path, `${names} are equally specific, so a tool that fits both is denied`);
  const pattern = `(?s)^${rival.name.split("*").map(escapeRegex).join(".*")}$`;
  return { op: "matches", operands: [field(REQUEST, "tool", "string")], pattern };
}
