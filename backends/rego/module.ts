import type { Decision } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { definitionsOf, type Guard } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import type { DerivedPolicy } from "../derived.js";
import { decisionName, expressionName, snakeName, uniqueNames } from "../naming.js";
import type { LibraryFunction } from "./library.js";

/** Stands for a helper's name in its text until that is known to be new. No quoted text holds a bare control. */
const UNNAMED = "\0";

/** Collects what the guards of one program need beside themselves: helper rules, data and library functions. */
export class Module {
  readonly definitions: ReadonlyMap<string, Expression>;
  readonly used = new Set<LibraryFunction>();
  /** Lookups that live in data, because Wasm builds a literal anew at every evaluation. */
  readonly tables: Record<string, unknown> = {};
  /** All but the verdict of each decision, by its name. */
  readonly decisions: Record<string, Omit<Decision, "verdict">> = {};
  private readonly pending: string[] = [];
  private readonly names = new Map<unknown, string>();
  private readonly freshName = uniqueNames();

  constructor(readonly derivation: DerivedPolicy) {
    this.definitions = definitionsOf(derivation.policy);
  }

  call(name: LibraryFunction, ...terms: string[]): string {
    this.used.add(name);
    return `${name}(${terms.join(", ")})`;
  }

  /** The term for a guard's verdict and the name of its decision. */
  outcome(guard: Guard): string {
    const { verdict, ...details } = guard.decision;
    const stem = (): string => `${snakeName(details.action ?? "")}/${decisionName(guard)}`.replace(/^\//, "");
    const name = getOrInsert(this.names, JSON.stringify(guard.decision), () => this.freshName(stem()));
    this.decisions[name] = details;
    return `[${quote(verdict)}, ${quote(name)}]`;
  }

  /** The name of the rule that `write` gives, which is added unless an equal one was. */
  helper(stem: string, write: (name: string) => string): string {
    const text = write(UNNAMED);
    return getOrInsert(this.names, text, () => {
      const name = this.freshName(stem);
      this.pending.push(text.replaceAll(UNNAMED, name));
      return name;
    });
  }

  /** The name of the rule for one of the policy's definitions, which is added on first use. */
  definition(name: string, write: (name: string) => string): string {
    return getOrInsert(this.names, this.definitions.get(name), () => {
      const text = write(`shared_${name}`);
      this.pending.push(text);
      return `shared_${name}`;
    });
  }

  /** A reference to the table that `make` builds from `entries`. */
  table(role: string, subject: Expression, entries: readonly unknown[], make: () => unknown): string {
    const add = (): string => {
      const name = this.freshName(`${role}_${expressionName(subject)}`);
      this.tables[name] = make();
      return `data.ahc.tables.${name}`;
    };
    // A long list that many guards share is serialised only once.
    const idOfText = (): string => getOrInsert(this.names, JSON.stringify(entries), () => this.freshName("entries"));
    const id = getOrInsert(this.names, entries, idOfText);
    return getOrInsert(this.names, `${role} of ${id}`, add);
  }

  /** The rules added since the last call, so that each can stand near its first use. */
  takeRules(): string[] {
    return this.pending.splice(0);
  }
}
