import type { Action, Retention } from "../../ir/action.js";
import { type Dict, member } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { ArrivedResult, Observation, ToolCall } from "../call.js";
import { append } from "../history/append.js";
import type { CallBody, EventBody, ResultBody } from "../history/events.js";
import { hiddenIn, hide, printsOf, scrubbedValues, valuesNamed } from "../history/hidden.js";
import { DEFAULT_RETENTION } from "../history/layout.js";
import { fileChore } from "../history/upkeep.js";
import type { Ledger } from "../ledger/ledger.js";
import type { CallProvenance } from "../provenance/index.js";
import { originsOf, wasRead } from "../provenance/origins.js";
import { dataOf, partsOf, textsIn } from "../provenance/output/parts.js";
import { readContext } from "../registry.js";
import type { State } from "../state.js";
import { MAX_NAME_LENGTH, summaryOfCheck } from "./audit-record.js";
import { stepsTaken } from "./calls.js";
import { isConcealed, redactedNames } from "./conceal.js";
import type { Ledgers, SessionTransaction } from "./services.js";

export function isRecording({ live, upkeep }: Ledgers): boolean {
  return upkeep !== undefined && live.policy.observability.record !== undefined;
}

/** Undefined where nothing is recorded. */
export function historyOf(within: SessionTransaction): HistoryWriter | undefined {
  return isRecording(within.ledgers) ? new HistoryWriter(within) : undefined;
}

/** Writes one session's events into one transaction. */
class HistoryWriter {
  readonly #within: SessionTransaction;
  readonly #ledger: Ledger;
  readonly #state: State;

  constructor(within: SessionTransaction) {
    this.#within = within;
    this.#ledger = within.ledgers.live;
    this.#state = within.transaction.space(within.stored.space);
  }

  /** Call it before the session takes in the context. */
  opened(isNew: boolean, { prompt, context }: { readonly prompt?: string; readonly context?: Dict }): void {
    const { ids, callers, user, labels } = this.#within.stored.identity;
    const known = readContext(this.#state);
    const changes = context && JSON.stringify({ ...known, ...context }) !== JSON.stringify(known);
    const task = ids.length > 1 ? prompt : undefined;
    this.#hide(valuesNamed(context, redactedNames(this.#ledger)));
    if (isNew || changes || task) {
      const { actor, trust } = callers[0] ?? {};
      const values = this.#scrubbed({ task, context });
      this.#append({ kind: isNew ? "open" : "context", parent: ids[1], actor, trust, user, labels, ...values });
    }
    if (prompt && !task) this.#append({ kind: "user", ...this.#scrubbed({ text: prompt }) });
  }

  called(call: ToolCall, observed: Observation): void {
    const { check, request } = observed;
    // A decision that is only told again is nothing new.
    if (check.repeated && !request) return;
    const { transaction, stored, now } = this.#within;
    // A session that has ended keeps no fingerprints, so nothing that its calls hold can be shown to be safe.
    const hasEnded = !request && stored.stateAt(transaction, now) === "ended";
    const step = stepsTaken(this.#state);
    const { args, context, usage, alternatives } = call;
    const ledger = this.#ledger;
    const asked = request ?? { tool: call.tool, args, context };
    const declared = ledger.findAction(asked);
    // A call that is allowed with nobody's leave has met no rule's condition, so those are not evaluated again.
    const isPlain = check.verdict === "allow" && !request?.sessionFacts?.granted?.length;
    const concealed =
      hasEnded || (isPlain ? declared?.observability.retention === "never" : isConcealed(ledger, asked, alternatives));
    const given = { args, context, alternatives };
    if (!hasEnded) this.#hide(concealed ? [args] : valuesNamed(given, redactedNames(ledger, declared)), asked.context);
    if (request && !isPlain && isConcealed(ledger, request, alternatives, "concealOutput"))
      this.#state.set(`concealed:${step}`, concealed ? [] : printsOf(this.#state, textsIn([args], false)));
    else if (request && concealed) this.#state.set(`concealed:${step}`, true);
    const values = concealed ? { concealed } : { ...given, origins: originsOf(this.#state, asked) };
    const body: CallBody = {
      kind: "call",
      ...summaryOfCheck(ledger, observed),
      step: request && step,
      tool: call.tool.slice(0, MAX_NAME_LENGTH),
      ...this.#scrubbed({ ...values, message: check.message }, declared),
      usage: usage && { ...usage },
      approvers: check.approvers,
      hostAsked: (check.verdict === "ask" && !check.approval) || undefined,
    };
    this.#append(body, declared);
  }

  /** `ticket` is absent for a call that the session did not let through, of which the host may have given the whole. */
  returned(id: string, ticket: CallProvenance | undefined, call: ToolCall | undefined, result: ArrivedResult): void {
    const { output, error, spent, context } = result;
    const unchecked = ticket ? undefined : call;
    const declared = unchecked ? this.#ledger.findAction(unchecked) : this.#ledger.action(ticket?.action ?? null);
    const noted = this.#state.get(`concealed:${ticket?.step}`);
    const asked = unchecked && {
      tool: unchecked.tool,
      args: unchecked.args,
      context: { ...context, ...unchecked.context },
    };
    const isSecret = asked
      ? isConcealed(this.#ledger, asked, unchecked?.alternatives, "concealOutput")
      : Array.isArray(noted) || declared?.observability.retention === "never";
    const concealed =
      isSecret || (asked ? isConcealed(this.#ledger, asked, unchecked?.alternatives) : noted !== undefined);
    if (isSecret) this.#hideOutput(output, Array.isArray(noted) ? noted : [], context);
    const body: ResultBody = {
      kind: "result",
      call: id.slice(0, 2 * MAX_NAME_LENGTH),
      step: ticket?.step,
      tool: (ticket ?? call)?.tool.slice(0, MAX_NAME_LENGTH),
      action: declared?.name ?? null,
      ...(concealed ? { concealed } : this.#kept(output)),
      error: error || undefined,
      spent,
    };
    this.#append(body, declared);
  }

  /** The host asked its user about a call, which then ran. */
  agreedTo(call: string, { action, rule }: Decision): void {
    this.#append({ kind: "note", name: "approve", action, rule, data: { call } }, this.#ledger.action(action));
  }

  tainted(channel: string, content: unknown): void {
    this.#append({ kind: "taint", channel: channel.slice(0, MAX_NAME_LENGTH), ...this.#kept(content) });
  }

  #kept(output: unknown): { readonly output?: unknown } {
    const names = redactedNames(this.#ledger);
    // JSON in a text has names too.
    if (names.length > 0) this.#hide(valuesNamed(partsOf(output).map(dataOf), names));
    return this.#ledger.policy.observability.record === "all" ? this.#scrubbed({ output }) : {};
  }

  /** Neither an argument that it repeats, such as a file's path, nor a short word, such as its type, is its secret. */
  #hideOutput(output: unknown, argumentPrints: readonly unknown[], context: Dict | undefined): void {
    const texts = textsIn(partsOf(output).map(dataOf), false).filter((text) => !/^[a-z]{1,6}$/.test(text));
    const prints = printsOf(this.#state, texts);
    const secrets = texts.filter((_, at) => !argumentPrints.includes(prints[at]));
    this.#hide(secrets, context);
  }

  #hide(values: readonly unknown[], context?: Dict): void {
    if (values.length === 0) return;
    // What is concealed often names the folder in which all the session's calls are made.
    const folders = ["cwd", "home", "project"].map((name) => member(context, name)).join(" ");
    const added = hide(this.#state, textsIn(values, false), folders);
    if (added.length === 0) return;
    const isAnywhere = added.some((text) => wasRead(this.#state, text));
    const { transaction, stored, ledgers } = this.#within;
    fileChore(transaction, stored.root, { hidden: hiddenIn(this.#state), ...(isAnywhere && { isAnywhere }) });
    ledgers.upkeep?.expect(stored.root);
  }

  #scrubbed<Values extends object>(values: Values, action?: Action): Values {
    return scrubbedValues(values, hiddenIn(this.#state), redactedNames(this.#ledger, action));
  }

  #append(body: EventBody, action?: Action): void {
    const { transaction, stored, now, ledgers } = this.#within;
    ledgers.upkeep?.countEvent();
    const { name: manifest, observability } = this.#ledger.policy;
    const usual: Retention = observability.retention ?? DEFAULT_RETENTION;
    const own = action?.observability.retention;
    // That a call with such data was made is still recorded.
    const retention = own === undefined || own === "never" ? usual : own;
    append(transaction, stored, now, body, { manifest, retention: usual }, retention);
  }
}
