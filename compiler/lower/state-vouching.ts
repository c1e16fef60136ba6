import type { Action, Vouching } from "../../ir/action.js";
import { quote } from "../../ir/print.js";
import { nodesOf } from "../../ir/traverse.js";
import type { World } from "../check/world.js";

const IDENTIFIER = /(?:^|[._])(?:id|number|no|ref|key)_?$|[a-z](?:Id|ID|Number)$/;
const STATE = /stat(?:us|e)$|stage|phase|pending|open|closed|active|available|paid|shipped|cancell?ed|balance|stock/i;

/** The fields of `item` that it reads, unless it also reads the context: then it is about whose record this is. */
function fieldsTested({ when }: Vouching): string[] {
  const nodes = nodesOf(when ? [when] : []);
  const readsRequest = nodes.some(({ op }) => op === "request" || op === "parse");
  return readsRequest ? [] : nodes.flatMap((node) => (node.op === "field" ? node.name : []));
}

/** Vouching for an id `when` its record is in some state looks like a check of that state, and fails open. */
export function warnOfStateVouching(actions: readonly Action[], { manifest, report }: World): void {
  const kindsInRules = new Set(
    actions.flatMap(({ facts }) =>
      facts.flatMap((query) => (query.kind === "vouched" ? [query.as?.kind ?? null] : [])),
    ),
  );
  for (const { name, output } of actions) {
    output.vouches.forEach((vouching, index) => {
      const path = ["actions", name, "output", "vouches", index, "when"];
      const isRelied = IDENTIFIER.test(vouching.field) || kindsInRules.has(vouching.kind);
      const state = isRelied ? fieldsTested(vouching).find((field) => STATE.test(field)) : undefined;
      if (state === undefined || manifest.isIncluded(path)) return;
      report.warn(
        path,
        `this does not check ${quote(state)}: a value stays vouched for, and the user's words vouch too`,
        {
          hint: `to require a state, keep it under \`records\` and have a rule read records.NAME[key].${state}`,
        },
      );
    });
  }
}
