import type { Dict } from "../ir/data.js";
import type { Decision } from "../ir/decision.js";
import type { Engine } from "../ir/engine.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import { type Case, caseToText, policyOf, shrinkCase } from "./case.js";
import { type FormName, loadForm } from "./forms.js";

export type EngineLoader = (policy: Policy, backend: FormName) => Promise<Engine>;

export interface Mismatch<Name extends FormName = FormName> extends Case {
  readonly backend: Name;
  readonly expected: Decision;
  /** The backend's decision, or why it could not be loaded. */
  readonly found: Decision | string;
}

export function decideAlike(left: Decision, right: Decision): boolean {
  return (
    left.verdict === right.verdict &&
    left.reason === right.reason &&
    left.action === right.action &&
    left.rule === right.rule &&
    left.approvers?.length === right.approvers?.length &&
    (left.approvers ?? []).every((role, index) => role === right.approvers?.[index])
  );
}

/** The engine as it runs from the files of `ahc build`. */
export const loadBuilt: EngineLoader = async (policy, name) => {
  const backend = await loadForm(name);
  return backend.load(policy, await backend.build(policy));
};

/** The engine as it runs from a manifest. Rego is built all the same, which keeps its Wasm out of the user's cache. */
export const loadUncached: EngineLoader = async (policy, name) =>
  name === "rego" ? loadBuilt(policy, name) : (await loadForm(name)).load(policy);

/** Decides a request, or says why the engine could not be loaded. */
export type FormDecider = (request: unknown) => Decision | string;

function loadContender(policy: Policy, backend: FormName, load: EngineLoader): Promise<FormDecider> {
  return load(policy, backend).then(
    ({ decide }) => decide,
    (error: Error) => () => error.message,
  );
}

export async function loadForms<Name extends FormName>(
  names: readonly Name[],
  policy: Policy,
  load = loadUncached,
): Promise<Map<Name, FormDecider>> {
  const loading = names.map(async (name) => [name, await loadContender(policy, name, load)] as const);
  return new Map(await Promise.all(loading));
}

function agrees(found: Decision | string, expected: Decision): boolean {
  return typeof found !== "string" && decideAlike(found, expected);
}

/** For each backend, the first request that it does not decide as `expected` says. */
export function findMismatches<Name extends FormName>(
  manifest: Dict,
  contenders: ReadonlyMap<Name, FormDecider>,
  requests: readonly unknown[],
  expected: readonly Decision[],
): Mismatch<Name>[] {
  return [...contenders].flatMap(([backend, decide]) => {
    for (const [index, request] of requests.entries()) {
      const [found, wanted] = [decide(request), expected[index] as Decision];
      if (!agrees(found, wanted)) return [{ manifest, request, backend, expected: wanted, found }];
    }
    return [];
  });
}

export async function shrinkMismatch(mismatch: Mismatch, load = loadUncached): Promise<Mismatch> {
  const { backend } = mismatch;
  const small = await shrinkCase(mismatch, async (policy) => {
    const [decide, reference] = [await loadContender(policy, backend, load), referenceEngine(policy)];
    return (request) => !agrees(decide(request), reference.decide(request));
  });
  const policy = policyOf(small.manifest) as Policy;
  const expected = referenceEngine(policy).decide(small.request);
  const found = (await loadContender(policy, backend, load))(small.request);
  // A fault that depends on earlier requests does not show on a fresh engine, and is reported as it was met.
  return agrees(found, expected) ? mismatch : { ...small, backend, expected, found };
}

export function describeMismatch({ manifest, request, backend, expected, found }: Mismatch): string {
  return [
    `${backend} differs from the reference on`,
    caseToText({ manifest, request }),
    `reference: ${JSON.stringify(expected)}`,
    `${backend}: ${typeof found === "string" ? `does not load: ${found}` : JSON.stringify(found)}`,
  ].join("\n");
}
