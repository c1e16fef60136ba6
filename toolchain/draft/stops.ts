import { type Decision, grantKey } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import { referenceEngine } from "../../ir/reference.js";
import { Ledger } from "../../runtime/ledger/ledger.js";
import type { Unvouched } from "../../runtime/provenance/containment.js";
import { DryRun } from "../../runtime/session/dry-run.js";
import type { Episode, Step } from "../inputs/index.js";

/** One reason for which a safe call asks. */
export interface NeedlessAsk {
  readonly step: Step;
  readonly decision: Decision;
  readonly unvouched: readonly Unvouched[];
  /** The calls that ran before it. */
  readonly earlier: readonly Step[];
}

/** Plays the safe calls with every ask approved. */
export function* stopsIn(policy: Policy, episodes: readonly Episode[]): Generator<NeedlessAsk> {
  const ledgers = { live: new Ledger({ policy, engine: referenceEngine(policy) }) };
  for (const { prompt, context, steps } of episodes) {
    const run = new DryRun(ledgers, { prompt, context, caller: { depth: 0 }, taint: [], data: [], now: 0 });
    const earlier: Step[] = [];
    for (const step of steps) {
      const { tool, args, context, output, error, heard = [], source } = step;
      for (const words of heard) run.hear(words);
      for (const granted: string[] = []; source.safe; ) {
        const { check, request } = run.check({ tool, args, context }, granted);
        if (check.verdict === "allow") run.record(check.id, { output, error });
        if (check.verdict !== "ask" || !request || granted.includes(grantKey(check))) break;
        const unvouched = check.reason === "UNVOUCHED_ARGUMENT" ? run.faults(request) : [];
        yield { step, decision: check, unvouched, earlier };
        granted.push(grantKey(check));
      }
      if (source.safe && !error) earlier.push(step);
    }
  }
}
