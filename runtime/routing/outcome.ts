import type { Money } from "../../ir/action.js";
import { refuseUnknownOptions } from "../../ir/options.js";

/** What an outcome weighs, by who says so: a second check, the host, or the model itself. */
export const SOURCES = { corroborated: 1, observed: 0.6, "self-reported": 0.25 } as const;

/** The name of its note in history, and of its event in the audit log. */
export const OUTCOME = "outcome";

export interface TaskOutcome {
  readonly success: boolean;
  /** `self-reported` by default. */
  readonly source?: keyof typeof SOURCES;
  /** The call failed for a cause that says nothing of the model, such as a time-out. It is logged and not learned. */
  readonly infrastructure?: boolean;
}

/** What the session knows of a call that went to a model. */
export type ModelUse = {
  readonly task: string;
  readonly model: string;
  readonly estimate?: Money;
  /** Once its result has said what was spent. */
  readonly cost?: Money;
};

/** The data of the note. */
export type LoggedOutcome = Required<TaskOutcome> & ModelUse & { readonly call: string };

export function checkOutcome(outcome: TaskOutcome): Required<TaskOutcome> {
  refuseUnknownOptions("outcome", outcome, { success: true, source: true, infrastructure: true });
  const { success } = outcome;
  const source = outcome.source ?? "self-reported";
  const infrastructure = outcome.infrastructure ?? false;
  if (typeof success !== "boolean" || typeof infrastructure !== "boolean")
    throw new TypeError("An outcome's success and infrastructure are true or false.");
  if (!Object.hasOwn(SOURCES, source))
    throw new RangeError(`An outcome's source is one of ${Object.keys(SOURCES).join(", ")}.`);
  return { success, source, infrastructure };
}
