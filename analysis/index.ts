import type { Expression } from "../ir/expression.js";
import { Interner } from "./interner.js";
import { type Resources, type Search, type SolverAnswer, SolverProblem } from "./problem.js";
import { Z3 } from "./z3.js";

export { isMetBy, type Search, type SolverAnswer } from "./problem.js";

export interface SolverOptions {
  /** For all questions together. */
  readonly seconds?: number;
}

const DEFAULT_SECONDS = 60;
/** One hard question may take this share of the time, and so leaves some for the others. */
const SHARE = 1 / 6;

/** Finds requests of which an expression holds, or proves that there is none. Await each question before the next. */
export class Solver implements Resources {
  readonly z3 = new Z3();
  readonly interner = new Interner();
  readonly #answers = new Map<Expression, { readonly answer: SolverAnswer; readonly effort?: "brief" }>();
  readonly #milliseconds: number;
  readonly #end: number;

  constructor(seconds: number) {
    this.#milliseconds = seconds * 1000;
    this.#end = performance.now() + this.#milliseconds;
  }

  nextDeadline(): number {
    return Math.min(this.#end, performance.now() + this.#milliseconds * SHARE);
  }

  get hasTime(): boolean {
    return performance.now() < this.#end;
  }

  /** Gives the search for goals made of `subjects`, which share what is learnt. No goal is solved twice. */
  about(subjects: readonly Expression[]): Search {
    let problem: SolverProblem | undefined;
    return async (given, effort) => {
      const goal = this.interner.intern(given);
      const known = this.#answers.get(goal);
      // That a brief search gave up says nothing of a full one.
      if (known && (known.effort === effort || known.answer.status !== "undecided")) return known.answer;
      problem ??= new SolverProblem(this, subjects);
      const answer = await problem.find(goal, effort);
      this.#answers.set(goal, { answer, effort });
      return answer;
    };
  }

  find(goal: Expression, effort?: "brief"): Promise<SolverAnswer> {
    return this.about([])(goal, effort);
  }
}

/** z3 is loaded when the first question needs it, and released at the end. */
export async function withSolver<Result>(
  { seconds = DEFAULT_SECONDS }: SolverOptions,
  use: (solver: Solver) => Promise<Result>,
): Promise<Result> {
  const solver = new Solver(seconds);
  try {
    return await use(solver);
  } finally {
    solver.z3.release();
  }
}
