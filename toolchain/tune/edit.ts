import type { Action } from "../../ir/action.js";
import { type Dict, isDict, isNumber } from "../../ir/data.js";
import type { Decision, Verdict } from "../../ir/decision.js";
import type { Request } from "../../ir/request.js";
import { parseEmail } from "../../parsed/email.js";
import { parsePath } from "../../parsed/path.js";
import { parseUrl } from "../../parsed/url.js";
import { around } from "../../search/nearby.js";
import { isPlainWord, namesSecret } from "../draft/names.js";
import type { Expectation } from "../scenarios/index.js";
import type { Version } from "./version.js";

const MAX_LIMITS_TRIED = 12;

export interface ManifestEdit {
  /** In the imperative, with no full stop. */
  readonly summary: string;
  /** The whole manifest afterwards. It need not be valid. */
  readonly text: string;
  /** For an edit that moves a limit: from where to where, and the same edit to another value. */
  readonly move?: { readonly from: number; readonly to: number; readonly editTo: (limit: number) => ManifestEdit };
}

export function* moves(
  from: number,
  limits: readonly number[],
  editTo: (limit: number) => ManifestEdit,
): Generator<ManifestEdit> {
  for (const to of limits) yield { ...editTo(to), move: { from, to, editTo } };
}

/** A step that was not decided as expected. */
export interface Miss {
  readonly version: Version;
  readonly request: Request;
  readonly args: Dict;
  readonly decision: Decision;
  readonly action: Action | undefined;
  readonly wanted: Omit<Expectation, "verdict"> & { readonly verdict: Verdict };
  /** The requests that the scenario let through before this one. */
  readonly earlier: readonly Request[];
  /** The estimate of this call, and of the scenario up to and with it. */
  readonly dollars: readonly string[];
}

/** Edits that might help, the smallest first. Each is tried on the scenarios, so a wrong guess does no harm. */
export type Proposer = (miss: Miss) => Iterable<ManifestEdit>;

function scalarsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return [value.length, ...value.flatMap(scalarsIn)];
  if (!isDict(value)) return [value];
  return Object.entries(value).flatMap(([name, inner]) => (namesSecret(name) ? [] : scalarsIn(inner)));
}

/** Where a limit might have to stand for this call, the nearest to `limit` first. */
export function limitsNear(limit: number, { args, request }: Miss): number[] {
  const numbers = [
    args,
    request.context,
    request.sessionFacts?.depth,
    ...Object.values(request.sessionFacts?.answers ?? {}),
  ]
    .flatMap(scalarsIn)
    .filter(isNumber);
  const distance = (value: number): number => Math.abs(value - limit);
  return [...new Set(numbers.flatMap((number) => around(number)))]
    .filter((value) => value !== limit)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MAX_LIMITS_TRIED);
}

/** What a list might have to hold or lose for this call, the most exact first. Secrets and free text are left out. */
export function wordsOf({ args, request }: Miss): string[] {
  const texts = scalarsIn(args).filter((value) => typeof value === "string");
  const parts = texts.flatMap((text) => [
    parseEmail(text)?.domain,
    text.includes("://") ? parseUrl(text)?.host : undefined,
    parsePath(text, request.context)?.relative,
  ]);
  const isShortCommand = (text: string): boolean => text === args.command && /^[a-z]+( [a-z]+)?$/.test(text);
  return [...new Set([...texts, ...parts])].filter(
    (text): text is string => !!text && (isPlainWord(text) || isShortCommand(text)),
  );
}
