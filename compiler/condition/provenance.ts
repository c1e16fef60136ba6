import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { perBranch } from "./choice.js";
import { quantify } from "./lists.js";
import { type CheckScope, expect, expectConstantText, fail, warn } from "./scope.js";
import { mayAskAbout, mayReadSession } from "./session.js";
import type { Operands, Syntax } from "./syntax.js";
import { boolean, constantIn, INVALID, type TermNode, type TypedTerm } from "./term.js";
import { isText, itemOrSelf } from "./types.js";

/** Applies a test of provenance to a string or number, or with `op` to the items of a list of them. */
function checkEach(
  op: "all" | "exists",
  node: Syntax,
  scope: CheckScope,
  test: (operands: [TypedTerm]) => TermNode,
): TypedTerm {
  const value = expect(node, scope, "a string, a number or a list of them", ({ type }) => {
    const item = itemOrSelf(type);
    // Nothing is known of the items of a list that is always empty.
    return item.kind === "unknown" || isText(item) || (item.kind === "number" && item.declaration?.type !== "time");
  });
  if (!value || !mayReadSession(node, scope)) return INVALID;
  // Each side of a choice is held to its own declaration.
  const body = (item: TypedTerm): TypedTerm =>
    perBranch(item, (branch) => (mayAskAbout(branch, node, scope) ? boolean(test([branch])) : INVALID));
  return value.type.kind === "list" ? quantify(op, value, "item", scope, body) : body(value);
}

export function checkVouched([node]: Operands, scope: CheckScope): TypedTerm {
  return checkEach("all", node, scope, (operands) => ({ kind: "vouched", operands }));
}

export function checkCopied([node]: Operands, scope: CheckScope): TypedTerm {
  return checkEach("exists", node, scope, (operands) => ({ kind: "copied", operands }));
}

export function checkSaid([node]: Operands, scope: CheckScope): TypedTerm {
  return checkEach("exists", node, scope, (operands) => {
    const phrase = constantIn(operands[0]);
    if (typeof phrase === "string" && !/[\p{L}\p{N}\p{So}]/u.test(phrase))
      fail(scope, node, `${quote(phrase)} holds no word, so the user can never have said it`);
    return { kind: "said", operands };
  });
}

export function checkDerivesFrom([node, channelSyntax]: Operands, scope: CheckScope): TypedTerm {
  const channel = expectConstantText(channelSyntax, scope, "the channel");
  if (channel === undefined) return INVALID;
  const { channels, document } = scope.environment.world;
  if (!channels.has(channel)) {
    const hint = didYouMean(channel, channels) ?? "name it in an action's `output: {channel: …}`";
    // The host can taint a session under a channel that no output has.
    const report = document.trust_channels?.[channel] ? warn : fail;
    report(scope, channelSyntax, `no output has the channel ${quote(channel)}`, hint);
  }
  const ofAny = scope.loops.length === 0;
  return checkEach("exists", node, scope, (operands) => ({ kind: "derivesFrom", operands, channel, ofAny }));
}
