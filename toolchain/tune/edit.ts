import type { Action } from "../../ir/action.js";
import { type Dict, isNumber, stringsIn } from "../../ir/data.js";
import type { Decision, Verdict } from "../../ir/decision.js";
import { definitionsOf } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { toolFinder } from "../../ir/resolve.js";
import { parseEmail } from "../../parsed/email.js";
import { parsePath } from "../../parsed/path.js";
import { parseUrl } from "../../parsed/url.js";
import { comparisonsIn } from "../../search/flip.js";
import { around, nearestFirst, tidied } from "../../search/nearby.js";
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

function withoutSecrets(dict: Dict | undefined): Dict {
  return JSON.parse(JSON.stringify(dict ?? {}), (name, value) => (namesSecret(name) ? undefined : value));
}

/** Where a limit of the rule or budget might have to stand for this call, the nearest to `limit` first. */
export function limitsNear(limit: number, rule: string, { version: { policy }, request }: Miss): number[] {
  const scope = {
    request: { ...request, args: withoutSecrets(request.args), context: withoutSecrets(request.context) },
    definitions: definitionsOf(policy),
  };
  const guards = toolFinder(policy)(request.tool)?.guards.filter(({ decision }) => decision.rule === rule) ?? [];
  const compared = guards.flatMap(({ when }) => comparisonsIn(when, scope).flat()).filter(isNumber);
  const limits = compared.flatMap((number) => around(tidied(number))).filter((number) => number !== limit);
  return nearestFirst(limit, limits).slice(0, MAX_LIMITS_TRIED);
}

/** What a list might have to hold or lose for this call, the most exact first. Secrets and free text are left out. */
export function wordsOf({ args, request }: Miss): string[] {
  const texts = stringsIn(withoutSecrets(args));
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
