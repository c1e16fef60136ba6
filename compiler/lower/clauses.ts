import { member } from "../../ir/data.js";
import { bind, evaluate, type Scope } from "../../ir/evaluate.js";
import type { Expression } from "../../ir/expression.js";
import type { Written } from "../../ir/written.js";
import type { TermOrigin, TypedTerm } from "../condition/term.js";
import { positionAt } from "../diagnostics/position.js";
import type { Manifest, Path } from "../document/manifest.js";
import type { CounterLookup, ItemBinding, Lowering } from "./lowering.js";

/** The most of a condition's text that each of its guards carries. */
const MAX_WRITTEN = 1000;

/** A part of a condition as the author wrote it, with what it was lowered to. */
export interface Clause {
  /**
   * A `test` is a condition with no smaller one in it, and its parts are its operands. The one part of a `let` is its
   * body. The parts of `all` and `exists` are the list and the body; over a short fixed list they are `and` and `or`.
   */
  readonly kind: "and" | "or" | "not" | "all" | "exists" | "let" | "test" | "value" | "literal";
  readonly text: string;
  /** The node of the manifest that holds the text, and the offsets in it. */
  readonly path: Path;
  readonly range: { readonly start: number; readonly end: number };
  readonly expression: Expression;
  readonly parts: readonly Clause[];
  /** Of `all` and `exists`. `itemScopes` reads it. */
  readonly binding?: ItemBinding;
}

/** For each item of a quantifier, the scope in which the clauses of its body can be evaluated. */
export function itemScopes({ variable, list, lookups }: ItemBinding, scope: Scope): Scope[] {
  const lookUp = (inner: Scope, lookup: CounterLookup): Scope => {
    const key = evaluate(lookup.key, inner);
    const entry = (evaluate(lookup.entries, inner) as unknown[]).find((each) => member(each, "key") === key);
    return bind(inner, lookup.variable, entry ?? { value: evaluate(lookup.fresh, inner) || null });
  };
  return (evaluate(list, scope) as unknown[]).map((item) => lookups.reduce(lookUp, bind(scope, variable, item)));
}

/** The term must have an origin, and have been lowered. */
export function clauseFrom(term: TypedTerm, lowering: Lowering): Clause {
  const { form, operands, text, path, range } = term.origin as TermOrigin;
  const clauseOfPart = (part: TypedTerm): Clause => clauseFrom(part, lowering);
  const clause = (kind: Clause["kind"], { node }: TypedTerm, parts: readonly Clause[]): Clause => {
    return { text, path, range, kind, expression: lowering.expressions.get(node) as Expression, parts };
  };
  // One quantifier may have become several, each over a part of its list.
  const quantified = (piece: TypedTerm): Clause => {
    const { node } = piece;
    if (node.kind === "choice") return clause("test", piece, operands.map(clauseOfPart));
    if (node.kind === "quantifier" && (node.op === "all" || node.op === "exists")) {
      const parts = [operands[0] as TypedTerm, node.operands[1]].map(clauseOfPart);
      return { ...clause(node.op, piece, parts), binding: lowering.bindings.get(node.variable) };
    }
    const parts = node.operands.map((inner) => (inner.origin ? clauseOfPart(inner) : quantified(inner)));
    return clause(node.kind === "operation" && node.op === "and" ? "and" : "or", piece, parts);
  };
  if (form === "quantifier") return quantified(term);
  const kind = form !== "other" ? form : term.type.kind === "bool" ? "test" : "value";
  return clause(kind, term, (form === "let" ? operands.slice(-1) : operands).map(clauseOfPart));
}

// Each clause holds its own expression, so the tree would square the size of the IR. It stays beside it, in memory.
const clauses = new WeakMap<Written, Clause>();

/** The tree of a rule's or an invariant's condition, in a policy that this process compiled. */
export function clauseOf(written: Written | undefined): Clause | undefined {
  return written && clauses.get(written);
}

export function writtenAs(clause: Clause, manifest: Manifest): Written {
  const { text, path } = clause;
  const { file, start } = manifest.locate(path);
  const written = {
    text: (text.length > MAX_WRITTEN ? `${text.slice(0, MAX_WRITTEN)}…` : text).toWellFormed(),
    span: { ...manifest.sourceOf(path), column: positionAt(file, start).column },
  };
  clauses.set(written, clause);
  return written;
}
