import type { Action } from "../ir/action.js";
import { holds, type Scope } from "../ir/evaluate.js";
import type { Expression } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import { definitionsOf, FOUNDATIONS, type Guard, type Policy, type Tool } from "../ir/policy.js";
import type { Request } from "../ir/request.js";
import { requestPath, visit } from "../ir/traverse.js";
import { pinnedPolicy } from "../runtime/ledger/pinned.js";
import { readsOf } from "../search/places.js";
import type { DecisionSummary } from "./wording.js";

type Caller = Pick<Request, "actor" | "trust">;

/** What a well-formed call gets, unless its arguments or the session's past lead to one of `exceptions`. */
export interface Cell extends DecisionSummary {
  readonly exceptions: readonly DecisionSummary[];
  /** There is an exception other than a budget, which can end nearly any call. */
  readonly conditional: boolean;
}

export interface Matrix {
  readonly callers: readonly Caller[];
  /** A pair of cells for each caller. */
  readonly rows: readonly {
    readonly action: string;
    readonly cells: readonly { readonly clean: Cell; readonly tainted: Cell }[];
  }[];
}

export interface MatrixOptions {
  /** By default, whichever `linking` picks. */
  readonly profile?: string;
  /** The channel that a tainted session has read. */
  readonly channel: string;
}

const KNOWN = ["actor", "trust", "taint", "sessionFacts.granted"];

/** Undefined where it depends on what is not known. `filled` says which arguments the route settles. */
type PartialTruth = (node: Expression, request: object, filled: ReadonlyMap<string, boolean>) => boolean | undefined;

/** Three-valued logic over a request of which only the caller, the taint and the route are known. */
function partialTruth(definitions: Scope["definitions"]): PartialTruth {
  const isKnown = new Map<Expression, boolean>();
  return function truth(node, request, filled): boolean | undefined {
    const of = (part: Expression): boolean | undefined => truth(part, request, filled);
    if (getOrInsert(isKnown, node, () => readsOf(node, definitions).every((path) => KNOWN.includes(path.join(".")))))
      return holds(node, { request, definitions });
    switch (node.op) {
      case "definition":
        return of(definitions.get(node.name) as Expression);
      case "filled":
        return filled.get(String(requestPath(node.operands[0])));
      case "not": {
        const inner = of(node.operands[0]);
        return inner === undefined ? undefined : !inner;
      }
      case "and":
      case "or": {
        const [parts, settling] = [node.operands.map(of), node.op === "or"];
        return parts.includes(settling) ? settling : parts.includes(undefined) ? undefined : !settling;
      }
      case "if": {
        const [test, then, otherwise] = node.operands.map(of);
        return test === undefined ? (then === otherwise ? then : undefined) : test ? then : otherwise;
      }
      default:
        return undefined;
    }
  };
}

function filledBy(route: Expression): Map<string, boolean> {
  const filled = new Map<string, boolean>();
  visit(route, (node) => {
    const test = node.op === "not" ? node.operands[0] : node;
    if (test.op === "filled") filled.set(String(requestPath(test.operands[0])), test === node);
    return node.op === "and";
  });
  return filled;
}

function cellOf(guards: readonly Guard[], truth: (when: Expression) => boolean | undefined): Cell {
  const exceptions = new Map<string, DecisionSummary>();
  const possible = new Set<string>();
  for (const { gate, when, decision } of guards) {
    const { verdict, reason, rule } = decision;
    const isMet = truth(when);
    if (isMet) {
      const conditional = [...possible].some((one) => one !== verdict);
      const others = [...exceptions.values()].filter((one) => one.verdict !== verdict);
      return { verdict, reason, rule, conditional, exceptions: others };
    }
    if (isMet === false) continue;
    exceptions.set(`${verdict} ${rule ?? reason}`, { verdict, reason, rule });
    if (gate !== "budgets") possible.add(verdict);
  }
  throw new Error("The last guard of an action always holds.");
}

/** What each action gets from each caller, in a clean session and in a tainted one. */
export function matrix(policy: Policy, { profile, channel }: MatrixOptions): Matrix {
  const truth = partialTruth(profile ? pinnedPolicy(policy, profile).definitions : definitionsOf(policy));
  const { levels, actors } = policy.callers;
  const callers = [...levels.map((trust) => ({ trust })), ...actors.map(({ name }) => ({ actor: name }))];
  const routes = new Map<string, { tool: Tool; when: Expression }>();
  for (const tool of policy.tools) for (const { action, when } of tool.routes) routes.set(action, { tool, when });

  const rowOf = ({ name: action }: Action): Matrix["rows"] => {
    const route = routes.get(action);
    if (!route) return [];
    const filled = filledBy(route.when);
    const guards = route.tool.guards.filter(
      ({ gate, decision }) => decision.action === action && !FOUNDATIONS.includes(gate),
    );
    const cell = (request: object): Cell => cellOf(guards, (when) => truth(when, request, filled));
    const cells = callers.map((caller) => ({ clean: cell(caller), tainted: cell({ ...caller, taint: [channel] }) }));
    return [{ action, cells }];
  };
  return { callers, rows: policy.actions.flatMap(rowOf) };
}
