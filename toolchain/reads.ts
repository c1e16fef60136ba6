import type { Scope } from "../ir/evaluate.js";
import type { Expression } from "../ir/expression.js";
import { requestPath, visit } from "../ir/traverse.js";

/** The places in a request that an expression reads, such as `["args", "to"]`. */
export function readsOf(root: Expression, definitions: Scope["definitions"]): string[][] {
  const paths = new Map<string, string[]>();
  // It grows as definitions are met, and holds each once.
  const expressions = new Set([root]);
  for (const expression of expressions) {
    visit(expression, (node) => {
      if (node.op === "definition") expressions.add(definitions.get(node.name) as Expression);
      const path = requestPath(node);
      if (path) paths.set(JSON.stringify(path), path);
      return path === undefined;
    });
  }
  return [...paths.values()];
}
