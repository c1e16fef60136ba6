import type { Action, FactQuery } from "../../ir/action.js";
import { type Dict, member } from "../../ir/data.js";
import { evaluate, type Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { groupBy } from "../../ir/maps.js";
import { distinctKeys, keyedRecord, type RecordChange, type RecordSource, type RecordType } from "../../ir/records.js";
import type { ArrivedResult } from "../call.js";
import { sha256 } from "../digest.js";
import type { ResultOutcome } from "../outcome.js";
import type { Json, State } from "../state.js";
import { changeEntries, entryName, type RecordSlot, readEntry } from "./entries.js";
import { fitting, recordsIn } from "./extract.js";

type RecordQuery = Extract<FactQuery, { kind: "record" | "recordEach" }>;

export function isRecordQuery(query: FactQuery): query is RecordQuery {
  return query.kind === "record" || query.kind === "recordEach";
}

/** A changing call with no result for this long is taken to have ended, or its record could never be read again. */
const SILENCE_SECONDS = 600;

export const AWAITED = `A call that changes it has not answered yet. It can be read once that has, or after ${SILENCE_SECONDS / 60} minutes.`;

/** What a call that was let through has to do with records, kept until its result comes. */
export type RecordClaim = {
  readonly step: number;
  /** The entries that it changes. */
  readonly changes: readonly string[];
  /** The stamps of the sources that its result feeds, and the arguments that their keys read. */
  readonly gives: readonly string[];
  readonly args: { readonly [name: string]: Json };
};

/** By stamp, the step from which each source has been in force at every call that the session let through. */
export type SourcesInForce = { readonly [stamp: string]: number };

/** What a read of a record depends on. */
interface Holdings {
  readonly state: State;
  readonly inForce: SourcesInForce | undefined;
  readonly now: number;
}

interface StampedSource {
  readonly type: RecordType;
  readonly source: RecordSource;
  readonly stamp: string;
}

/** A record outlasts a change of policy if it would have been read, and kept up to date, in just the same way. */
function stampOf({ name, each, fields, changedBy }: RecordType, source: RecordSource): string {
  const definition = [name, each, fields, changedBy, source];
  return sha256(JSON.stringify(definition, (key, value) => (key === "description" ? undefined : value))).slice(0, 16);
}

/** The records of one policy. It keeps nothing itself: all is in the session's `State`. */
export class Records {
  readonly #types: ReadonlyMap<string, RecordType>;
  readonly #byStamp: ReadonlyMap<string, StampedSource>;
  /** By action. */
  readonly #sources: ReadonlyMap<string, StampedSource[]>;
  readonly #changes: ReadonlyMap<string, (RecordChange & { readonly record: string })[]>;

  constructor(types: readonly RecordType[]) {
    const sources = types.flatMap((type) =>
      type.from.map((source) => ({ type, source, stamp: stampOf(type, source) })),
    );
    const changes = types.flatMap(({ name, changedBy }) => changedBy.map((change) => ({ ...change, record: name })));
    this.#types = new Map(types.map((type) => [type.name, type]));
    this.#byStamp = new Map(sources.map((source) => [source.stamp, source]));
    this.#sources = groupBy(sources, ({ source }) => source.action);
    this.#changes = groupBy(changes, ({ action }) => action);
  }

  /** The same object unless the policy has changed. One that lacks a source does not mark its records' changes. */
  inForceAt(step: number, before: SourcesInForce | undefined): SourcesInForce | undefined {
    const known = Object.keys(before ?? {});
    if (known.length === this.#byStamp.size && known.every((stamp) => this.#byStamp.has(stamp))) return before;
    return Object.fromEntries([...this.#byStamp.keys()].map((stamp) => [stamp, before?.[stamp] ?? step]));
  }

  answer(holdings: Holdings, query: RecordQuery, scope: Scope): unknown {
    const type = this.#types.get(query.record) as RecordType;
    if (query.kind === "record") {
      const key = query.keys.map((part) => evaluate(part, scope) as Scalar);
      return this.#read(holdings, type, key, scope) ?? null;
    }
    return [...distinctKeys(query, scope).values()].flatMap((key) => {
      const value = this.#read(holdings, type, key, scope);
      return value ? keyedRecord(key, value) : [];
    });
  }

  #read({ state, inForce, now }: Holdings, type: RecordType, key: readonly Scalar[], scope: Scope): Dict | undefined {
    const { held, running } = readEntry(state, entryName(type.name, key));
    if (!held || running.length > 0) return undefined;
    if (type.maxAgeSeconds !== null && now - held.at > type.maxAgeSeconds) return undefined;
    if (this.#byStamp.has(held.stamp) && held.step >= (inForce?.[held.stamp] ?? Infinity)) return held.value;
    // The first cannot be read anew under a changed definition, so it serves as long as it fits.
    return type.keep === "first" ? fitting(held.value, type, scope) : undefined;
  }

  /** Whether a record that the call names is absent for a change under way, so that reading it again would not help. */
  isAwaited(state: State, { facts }: Action, scope: Scope): boolean {
    return facts.filter(isRecordQuery).some((query) => {
      const keys = [...distinctKeys({ bindings: [], ...query }, scope).values()];
      return keys.some((key) => readEntry(state, entryName(query.record, key)).running.length > 0);
    });
  }

  /** For a call that is let through. From now on the records that it changes are absent. */
  claim(state: State, { name }: Action, scope: Scope, step: number, now: number): RecordClaim | undefined {
    if (!this.#sources.has(name) && !this.#changes.has(name)) return undefined;
    const sources = this.#sources.get(name) ?? [];
    const changes = new Set<string>();
    for (const change of this.#changes.get(name) ?? []) {
      for (const key of [...distinctKeys(change, scope).values()].flatMap(spellingsOf))
        changes.add(entryName(change.record, key));
    }
    changeEntries(state, [...changes], (entry) => {
      const current = withoutSilent(entry, now);
      return { ...current, running: [...current.running, [step, now]] };
    });
    const given = member(scope.request, "args");
    const args = sources.flatMap(({ source }) => source.args).map((arg) => [arg, copyOf(member(given, arg))]);
    return { step, changes: [...changes], gives: sources.map(({ stamp }) => stamp), args: Object.fromEntries(args) };
  }

  /** The request of `scope` has the claim's arguments. */
  settle(
    state: State,
    claim: RecordClaim,
    { output, step, now }: ArrivedResult,
    outcome: ResultOutcome,
    scope: Scope,
  ): void {
    const withoutOwn = (entry: RecordSlot): RecordSlot => ({
      ...entry,
      held: outcome === "refused" ? entry.held : null,
      running: entry.running.filter(([other]) => other !== claim.step),
    });
    changeEntries(state, claim.changes, withoutOwn);
    for (const stamp of outcome === "succeeded" ? claim.gives : []) {
      // The policy may have been reloaded since.
      const source = this.#byStamp.get(stamp);
      if (!source) continue;
      const found = recordsIn(output, source.type, source.source, scope);
      changeEntries(state, [...found.keys()], (entry, name) =>
        withResult(entry, found.get(name), source, claim.step, now),
      );
    }
    // Only now, since a call does not overlap its own change.
    changeEntries(state, claim.changes, (entry) => ({ ...entry, changed: step }));
  }
}

/** A tool may take the Unicode spellings of a key for one, so a change under one leaves no record under another. */
function spellingsOf(key: readonly Scalar[]): (readonly Scalar[])[] {
  const inForm = (form: string): Scalar[] =>
    key.map((part) => (typeof part === "string" ? part.normalize(form) : part));
  return [key, inForm("NFC"), inForm("NFD")];
}

function copyOf(value: unknown): unknown {
  return typeof value === "object" ? structuredClone(value) : (value ?? null);
}

/** A change that has gone silent may have happened. */
function withoutSilent(entry: RecordSlot, now: number): RecordSlot {
  const running = entry.running.filter(([, since]) => now - since < SILENCE_SECONDS);
  return running.length === entry.running.length ? entry : { ...entry, held: null, running };
}

/** The entry once the call of `step` has given this value for it, or one that does not fit. */
function withResult(
  before: RecordSlot,
  value: Dict | undefined,
  { type, stamp }: StampedSource,
  step: number,
  now: number,
): RecordSlot {
  const entry = withoutSilent(before, now);
  const hasOverlapped = entry.running.length > 0 || entry.changed >= step;
  if (hasOverlapped || (type.keep === "first" && entry.held)) return entry;
  if (!value) return entry.held ? { ...entry, held: null } : entry;
  return { ...entry, held: { value, bytes: Buffer.byteLength(JSON.stringify(value)), at: now, step, stamp } };
}
