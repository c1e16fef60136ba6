import type { Engine } from "../ir/engine.js";
import type { Expression } from "../ir/expression.js";
import type { Policy } from "../ir/policy.js";
import { decodeUtf8 } from "../ir/utf8.js";

/** File contents by name. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

/** One of the files as text, if it is there. */
export function textOf(files: Files | undefined, name: string): string | undefined {
  const content = files?.[name];
  return (typeof content === "object" ? decodeUtf8(content, name) : content)?.replace(/^\ufeff/, "");
}

/** What the engine's language cannot say exactly, so that `ir/` computes it first. */
export interface DerivedFact {
  readonly name: string;
  readonly expression: Expression;
}

export interface Backend {
  /** The file that holds the program as text, such as `policy.rego`. */
  readonly programFile: string;
  /** That program. The same policy gives the same bytes. */
  emit(policy: Policy): string;
  /** Every file of `ahc build`. */
  build(policy: Policy): Promise<Files>;
  /** Runs what `files` holds, built or only the program, and makes from the policy whatever is not there. */
  load(policy: Policy, files?: Files): Promise<Engine>;
  derivedFacts(policy: Policy): readonly DerivedFact[];
}
