import type { TypeAndId } from "@cedar-policy/cedar-wasm/nodejs";
import { getOrInsert } from "../../ir/maps.js";
import { STRING_LITERAL, unquoted } from "./syntax.js";

// Cedar tries every policy of a set on each request, so a program is cut into one set an action. Cedar's own splitter
// would parse all of it first, which takes seconds for a large one; here only scopes and annotations are read.

export interface SlicedPolicy {
  /** Without comments, annotations and the test of the action, which is known to hold. */
  readonly code: string;
  readonly isPermit: boolean;
  readonly annotations: ReadonlyMap<string, string>;
  /** The place of its guard among the action's. A policy with no `@order` comes first. */
  readonly order: number;
}

const UID = String.raw`(\w+(?:::\w+)*)::(${STRING_LITERAL})`;
const TOKEN = new RegExp(String.raw`${STRING_LITERAL}|//[^\r\n]*|;`, "g");
const ANNOTATION = new RegExp(String.raw`\s*@(\w+)(?:\s*\(\s*(${STRING_LITERAL})\s*\))?`, "gy");
const SCOPE = /\s*((?:permit|forbid)\s*\(\s*principal\s*,\s*action)\s*(==|in\s*\[)/y;
const ACTION = new RegExp(String.raw`\s*${UID}\s*([,\]])`, "gy");

function* statementsIn(program: string): Generator<string> {
  let statement = "";
  let position = 0;
  for (const { 0: token, index } of program.matchAll(TOKEN)) {
    if (token[0] === '"') continue;
    statement += program.slice(position, index);
    position = index + token.length;
    if (token !== ";") continue;
    yield `${statement};`;
    statement = "";
  }
}

/** The actions that a scope names, and the policy without that test. Any other scope is left for Cedar to judge. */
function splitScope(code: string): { actions: string[]; code: string } | undefined {
  SCOPE.lastIndex = 0;
  const scope = SCOPE.exec(code);
  if (!scope) return undefined;
  const actions: string[] = [];
  const rest = code.slice(scope[0].length);
  for (const { 0: text, 1: type, 2: id, 3: end, index } of rest.matchAll(ACTION)) {
    actions.push(`${type}::${unquoted(id as string)}`);
    const after = rest.slice(index + text.length);
    if (scope[2] === "==") return { actions, code: `${scope[1]},${after}` };
    if (end === "]") return { actions, code: `${scope[1]}${after}` };
  }
  return undefined;
}

/** Gives the policies of a well-formed program that can apply to an action, in order. */
export function sliceProgram(program: string): (action: TypeAndId) => SlicedPolicy[] {
  const general: SlicedPolicy[] = [];
  const specific = new Map<string, SlicedPolicy[]>();
  for (const statement of statementsIn(program)) {
    const annotations = new Map<string, string>();
    let length = 0;
    for (const [text, key, value = '""'] of statement.matchAll(ANNOTATION)) {
      annotations.set(key as string, unquoted(value));
      length += text.length;
    }
    const whole = statement.slice(length).trimStart();
    const { actions, code } = splitScope(whole) ?? { code: whole };
    const orders = annotations.get("order")?.split(" ") ?? [];
    const policyAt = (index: number): SlicedPolicy => {
      const order = Number.parseInt(orders[index] ?? "", 10);
      return { code, isPermit: code.startsWith("permit"), annotations, order: Number.isNaN(order) ? -1 : order };
    };
    if (!actions) general.push(policyAt(0));
    actions?.forEach((action, index) => void getOrInsert(specific, action, () => []).push(policyAt(index)));
  }
  return ({ type, id }) => general.concat(specific.get(`${type}::${id}`) ?? []).sort((a, b) => a.order - b.order);
}
