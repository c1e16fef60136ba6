import { and, has, isLiteral, not } from "../ir/construct.js";
import { holds } from "../ir/evaluate.js";
import type { Expression } from "../ir/expression.js";
import { isRequest, type Request } from "../ir/request.js";
import { refineDials } from "./calendar.js";
import { Encoder } from "./encoder.js";
import { Implicant } from "./implicant.js";
import type { Interner } from "./interner.js";
import { refineDoubles } from "./numbers.js";
import type { RequestString } from "./place.js";
import { ANSWERS, WELL_FORMED } from "./requests.js";
import { type Formula, type Model, NO, Unsupported, YES } from "./script.js";
import { STYLES } from "./shell-line.js";
import { shrink } from "./shrink.js";
import { Strings } from "./strings.js";
import { refineSizes } from "./totals.js";
import { writeWitness } from "./witness.js";
import type { Z3 } from "./z3.js";

/** `none` is a proof. */
export type SolverAnswer =
  | { readonly status: "found"; readonly request: Request }
  | { readonly status: "none" }
  | { readonly status: "undecided"; readonly why: string };

/** A `brief` search gives up early. It is for an example, where no conclusion hangs on the answer. */
export type Search = (goal: Expression, effort?: "brief") => Promise<SolverAnswer>;

export interface Resources {
  readonly z3: Z3;
  readonly interner: Interner;
  /** When a search that starts now must end, by `performance.now()`. */
  nextDeadline(): number;
}

const OUT_OF_TIME: SolverAnswer = { status: "undecided", why: "the solver ran out of time" };
const NO_WITNESS: SolverAnswer = { status: "undecided", why: "the solver found neither a request nor a proof" };
/** Models that may fail to become requests under one set of preferences. */
const MAX_GUESSES = 12;
/** The lines of script over all checks of a brief search. They are counted, so that a slow machine finds the same. */
const BRIEF_WORK = 150_000;
/** A search that has work left for fewer checks than this would come to nothing. */
const FEWEST_CHECKS = 3;
const FIRST_TRY_MILLISECONDS = 2000;
/** For z3 to read it. */
const MILLISECONDS_A_LINE = 0.1;

export function isMetBy(goal: Expression, request: unknown): request is Request {
  return isRequest(request) && holds(goal, { request, definitions: new Map() });
}

function isWordOfCommand({ place, as }: RequestString): boolean {
  return as === undefined && place.isPartOf("shell");
}

/**
 * Searches for requests. z3 decides an over-approximation of the goal, each model is turned into a request and
 * replayed, and a model that fails teaches z3 what it overlooked.
 */
export class SolverProblem {
  readonly #encoder: Encoder;
  #subjects: readonly Expression[];
  #linesSent = 0;
  #workLeft = 0;
  /** Set when encoding stopped halfway, after which the script cannot be trusted. */
  #failure: SolverAnswer | undefined;

  /** `subjects` read every part of the request that a goal will. */
  constructor(
    readonly resources: Resources,
    subjects: readonly Expression[],
  ) {
    this.#encoder = new Encoder(resources.interner);
    this.#subjects = subjects;
  }

  /** A well-formed request of which the goal holds. */
  async find(goal: Expression, effort?: "brief"): Promise<SolverAnswer> {
    this.#workLeft = effort === "brief" ? BRIEF_WORK : Infinity;
    if (isLiteral(goal, false)) return { status: "none" };
    if (performance.now() >= this.resources.nextDeadline()) return OUT_OF_TIME;
    if (this.#failure) return this.#failure;
    try {
      for (const subject of this.#subjects) this.#formula(subject);
      this.#subjects = [];
      const formula = this.#formula(and(WELL_FORMED, goal));
      if (formula === NO) return { status: "none" };
      await this.resources.z3.start();
      return await this.#search(goal, formula, this.resources.nextDeadline());
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      this.#failure = { status: "undecided", why: `the solver cannot follow a condition: ${error.message}` };
      return this.#failure;
    }
  }

  #formula(expression: Expression): Formula {
    return this.#encoder.formula(this.resources.interner.intern(expression));
  }

  async #search(goal: Expression, formula: Formula, deadline: number): Promise<SolverAnswer> {
    const { script } = this.#encoder;
    const [wanted, fresh] = [script.flag(), script.flag()];
    script.implies(wanted, formula);
    script.implies(fresh, this.#formula(not(has(ANSWERS))));
    const { simple, unrounded, whole, short } = script;
    const plainFirst = [
      [simple, unrounded, whole, short],
      [unrounded, whole, short],
      [unrounded, short],
      [short],
      [simple, unrounded],
      [],
    ];
    for (const scope of [[wanted, fresh], [wanted]]) {
      for (const preferences of plainFirst) {
        // Guesses are ruled out under a flag of their own, so that no proof rests on them.
        const guessing = script.flag();
        for (let guesses = 0; guesses < MAX_GUESSES; ) {
          const model = await this.#check([...scope, guessing, ...preferences], deadline, preferences.includes(whole));
          if (!model) break;
          const outcome = this.#realise(goal, new Implicant(formula, model, script.meanings), deadline);
          if (!Array.isArray(outcome)) return { status: "found", request: outcome };
          for (const guess of outcome) script.implies(guessing, guess);
          if (outcome.length > 0) guesses++;
        }
        const isOpen = await this.#check(scope, deadline);
        if (isOpen === undefined) return OUT_OF_TIME;
        if (isOpen) continue;
        if (scope.length > 1) break;
        return script.isSound ? { status: "none" } : NO_WITNESS;
      }
    }
    return NO_WITNESS;
  }

  /** A request, or else what to avoid next without proof. What was proved is added to the script. */
  #realise(goal: Expression, implicant: Implicant, deadline: number): Request | Formula[] {
    const { script, request: root } = this.#encoder;
    const { model, unsupported, atoms, numbers } = implicant;
    const otherwise = (given: readonly Formula[]): Formula =>
      script.any(given.map((atom) => (model.holds(atom) ? script.not(atom) : atom)));
    for (const { place, quantifier } of unsupported) place.witness(quantifier);
    if (unsupported.length > 0) return [];

    const strings = new Strings(implicant, root, deadline);
    const hasShell = [...implicant.places].some(({ hidden }) => hidden.has("shell"));
    const others = strings.conflicts.some(({ proven }) => !proven)
      ? [new Strings(implicant, root, deadline, true)]
      : [];
    for (const picked of [strings, ...others]) {
      for (const style of hasShell ? STYLES : [{}]) {
        const request = writeWitness(root, implicant, picked, style);
        if (isMetBy(goal, request)) return shrink(request, (other) => isMetBy(goal, other), deadline) as Request;
      }
    }
    const proven = strings.conflicts.filter((conflict) => conflict.proven);
    for (const conflict of proven) script.assert(otherwise(conflict.atoms).smt);
    if (proven.length > 0) return [];
    if (strings.conflicts.length > 0) return strings.conflicts.map((conflict) => otherwise(conflict.atoms));
    const bounds = [...refineSizes(script, model, implicant.itemised), ...refineDials(script, model, numbers)];
    if (bounds.length > 0) return bounds.filter((bound) => bound !== YES);
    // It counts as a guess, or z3 could walk through the doubles one by one without end.
    if (refineDoubles(script, model, numbers)) return [YES];
    const claims = [...atoms].filter(
      ([atom, { kind }]) => model.holds(atom) && !["shape", "slot", "parses"].includes(kind),
    );
    // No line had the record, so the next guess is another command, and not the same one on other files.
    const ofCommands = claims.filter(([, meaning]) => meaning.kind === "test" && isWordOfCommand(meaning.text.reading));
    if (ofCommands.length > 0) return [otherwise(ofCommands.map(([atom]) => atom))];
    return [otherwise((claims.length > 0 ? claims : [...atoms]).map(([atom]) => atom))];
  }

  /** Null for `unsat`, undefined for no answer in time. z3 can lose its way, so it starts afresh, for twice as long. */
  async #check(assumptions: readonly Formula[], deadline: number, isOneTry = false): Promise<Model | null | undefined> {
    const { z3 } = this.resources;
    const { script } = this.#encoder;
    script.writeDeferred();
    for (let tries = 0; performance.now() < deadline && !(isOneTry && tries > 0); tries++) {
      if (this.#workLeft < FEWEST_CHECKS * script.lines.length) break;
      this.#workLeft -= script.lines.length;
      await z3.start();
      const start = ["(reset)", `(set-option :random-seed ${tries})`];
      const news = z3.owner === this ? script.lines.slice(this.#linesSent) : [...start, ...script.lines];
      [z3.owner, this.#linesSent] = [this, script.lines.length];
      const check = `(check-sat-assuming (${assumptions.map(({ smt }) => smt).join(" ")}))`;
      const patience = FIRST_TRY_MILLISECONDS * 2 ** tries + news.length * MILLISECONDS_A_LINE;
      const milliseconds = Math.min(patience, deadline - performance.now());
      const verdict = (await z3.run(`${news.join("\n")}${check}`, milliseconds))?.trim();
      if (verdict === undefined) {
        this.#workLeft -= BRIEF_WORK;
        continue;
      }
      if (verdict.startsWith("(error")) throw new Error(`The solver refused its input: ${verdict}`);
      if (verdict !== "sat") return verdict === "unsat" ? null : undefined;
      const values = await z3.run(script.modelQuery(), deadline - performance.now());
      return values === undefined ? undefined : script.readModel(values);
    }
    return undefined;
  }
}
