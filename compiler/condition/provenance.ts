import { channelNode, VALUE_NODE } from "../../ir/action.js";
import { and, equals, exists, FALSE, field, isIn, literal, or, variable } from "../../ir/construct.js";
import { member } from "../../ir/data.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { ask, factId } from "../lower/facts.js";
import { candidatesOf, mayReadSession } from "./facts.js";
import { quantify } from "./lists.js";
import { expect, expectConstantText, fail, freshVariable, type Scope, warn } from "./scope.js";
import type { Syntax } from "./syntax.js";
import { boolean, isText, scalarOf, scalarTypeOf, UNKNOWN, type Value } from "./values.js";

/** Applies a test of provenance to a string or number, or with `op` to the items of a list of them. */
function checkEach(
  op: "all" | "exists",
  node: Syntax,
  scope: Scope,
  test: (item: Value, scope: Scope) => Expression,
): Value {
  const value = expect(node, scope, "a string, a number or a list of them", ({ type }) => {
    const item = type.kind === "list" ? type.item : type;
    return isText(item) || item.kind === "number";
  });
  if (!value || !mayReadSession(node, scope)) return UNKNOWN;
  return boolean(value.type.kind === "list" ? quantify(op, value, "item", scope, test) : test(value, scope));
}

export function checkVouched(node: Syntax, scope: Scope): Value {
  return checkEach("all", node, scope, (item, inner) => {
    const candidates = candidatesOf(scalarOf(item), node, inner);
    if (!candidates) return FALSE;
    const as = item.type.declaration ?? null;
    const id = factId("vouched", [candidates, as?.source, as?.kind]);
    return isIn(
      candidates.value,
      ask(scope.needs, { id, kind: "vouched", candidates, as }, { list: scalarTypeOf(item.type) }),
    );
  });
}

export function checkCopied(node: Syntax, scope: Scope): Value {
  return checkEach("exists", node, scope, (item, inner) => {
    const candidates = candidatesOf(scalarOf(item), node, inner);
    if (!candidates) return FALSE;
    const query = { id: factId("copied", candidates), kind: "copied", candidates } as const;
    return isIn(candidates.value, ask(scope.needs, query, { list: scalarTypeOf(item.type) }));
  });
}

export function checkDerivesFrom(node: Syntax, channelSyntax: Syntax, scope: Scope): Value {
  const channel = expectConstantText(channelSyntax, scope, "the channel");
  if (channel === undefined) return UNKNOWN;
  const { channels, document } = scope.compilation.world;
  if (!channels.has(channel)) {
    const hint = didYouMean(channel, channels) ?? "name it in an action's `output: {channel: …}`";
    // The host can taint a session under a channel that no output has.
    const report = member(document.trust_channels, channel) ? warn : fail;
    report(scope, channelSyntax, `no output has the channel ${quote(channel)}`, hint);
  }
  const reaches = (graph: Expression, from: Expression): Expression => {
    return { op: "reaches", operands: [field(graph, "edges", { list: "data" }, true), from], to: channelNode(channel) };
  };
  const searches: Expression[] = [];
  const each = checkEach("exists", node, scope, (item, inner) => {
    const candidates = candidatesOf(scalarOf(item), node, inner);
    if (!candidates) return FALSE;
    const graph = ask(scope.needs, { id: factId("derivation", candidates), kind: "derivation", candidates }, "data");
    const ofAny = reaches(graph, literal(VALUE_NODE));
    searches.push(ofAny);
    if (candidates.bindings.length === 0) return ofAny;
    const name = freshVariable(scope, "start");
    const start = variable(name, "data");
    const isThisItem = equals(field(start, "value", scalarTypeOf(item.type)), candidates.value);
    return exists(
      field(graph, "starts", { list: "data" }, true),
      name,
      and(isThisItem, reaches(graph, field(start, "node", "string"))),
    );
  });
  // Outside a quantifier no item need be told from another, so one search serves a whole list.
  return scope.bindings.length === 0 ? boolean(or(...searches)) : each;
}
