import { type ActionDocument, outputOf } from "../../compiler/document/action.js";
import { type FullDeclarationDocument, inFull } from "../../compiler/document/declaration.js";
import { member } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import { quoteList } from "../../ir/print.js";
import { emailAddressesOf } from "../../ir/text.js";
import { parseUrl } from "../../parsed/url.js";
import type { Unvouched } from "../../runtime/provenance/containment.js";
import { isWebAddress } from "../../runtime/provenance/text/hosts.js";
import type { Effect } from "../init/effect.js";
import type { Guess } from "../init/guess.js";
import { type GuessedTool, isOpenToOutsiders, returnsDocument, type Vouch } from "../init/outputs.js";
import { innermost, kindOfRole } from "../init/params.js";
import type { ParamRole } from "../init/roles.js";
import type { Learner } from "./learner.js";
import { isPlainWord } from "./names.js";
import type { Observed } from "./observed.js";
import { fieldsHolding } from "./sources.js";
import type { NeedlessAsk } from "./stops.js";

// A safe call that asks teaches where its values come from. The values themselves stay out of the manifest.

const MAX_STEPS_BACK = 100;
const DESTINATIONS: readonly ParamRole["is"][] = ["person", "account", "place", "url", "path", "secret", "code"];
/** Here a param of no known role may say whom the call reaches, or what it does. */
const REACHING: readonly Effect[] = ["send", "grant", "pay", "run", "unknown", "destroy", "account"];
/** Whoever writes to the user, or invites them, stands in these. */
const OUTSIDERS_FIELDS =
  /sender|from|author|reply|organi[sz]er|creator|owner|participant|attendee|invite|shared|\bb?cc\b/;

interface WidenedParam {
  readonly tool: GuessedTool;
  readonly label: string;
  readonly declared: FullDeclarationDocument;
  readonly role: ParamRole;
  readonly observed?: Observed;
  /** The path of its comment. */
  readonly key: string;
}

/** Widens a guess by the least that lets safe calls pass. Each round takes the next step for what still asks. */
export class Widener {
  readonly #guess: Guess;
  readonly #learner: Learner;
  readonly #tools: ReadonlyMap<string, GuessedTool>;
  /** Each change, with the round in which it was made. */
  readonly #made = new Map<string, number>();
  readonly #hosts = new Set<string>();
  #round = 0;

  constructor(guess: Guess, learner: Learner) {
    this.#guess = guess;
    this.#learner = learner;
    this.#tools = new Map(guess.tools.map((guessed) => [guessed.tool.name, guessed]));
  }

  /** Whether anything changed. */
  widen(stops: Iterable<NeedlessAsk>): boolean {
    const before = this.#made.size;
    this.#round++;
    const { actions, rules } = this.#guess.document;
    for (const stop of stops) {
      const { reason, rule, action } = stop.decision;
      const index = rules.findIndex(({ id }) => id === rule);
      if (index >= 0) this.#once(["rule", rule], () => rules.splice(index, 1));
      else if (reason === "UNVOUCHED_ARGUMENT" && stop.unvouched.length === 0) {
        this.#once(["addresses", action], () =>
          Object.assign(actions[action ?? ""] ?? {}, { containment: "addresses" }),
        );
        this.#guess.comments.set(
          JSON.stringify(["actions", action, "containment"]),
          "Learnt: its calls named nothing.",
        );
      }
      for (const fault of stop.unvouched) this.#pass(fault, stop);
    }
    return this.#made.size > before;
  }

  /** False if an earlier round made this change, which so did not help. */
  #once(change: readonly unknown[], make: () => unknown): boolean {
    const key = JSON.stringify(change);
    if (!this.#made.has(key)) make();
    return getOrInsert(this.#made, key, () => this.#round) === this.#round;
  }

  #param(name: string, path: string): WidenedParam | undefined {
    const tool = this.#tools.get(name);
    const guessed = tool?.params.find((param) => `${param.path.join(".")}.`.startsWith(`${path}.`));
    if (!tool || !guessed) return undefined;
    // An undeclared field is reported under the dict that holds it.
    const steps = guessed.path.filter((_, index) => guessed.path.slice(0, index + 1).join(".").length <= path.length);
    const role: ParamRole = steps.length === guessed.path.length ? guessed.role : { is: "name", noun: "" };
    const inItems = (seen?: Observed): Observed | undefined => (seen?.items ? inItems(seen.items) : seen);
    let declared: FullDeclarationDocument = { type: "dict", fields: this.#guess.document.actions[name]?.params };
    let observed = this.#learner.tools.get(name)?.args;
    for (const step of steps) {
      declared = member(innermost(declared).fields, step) as FullDeclarationDocument;
      observed = inItems(observed?.fields.get(step));
    }
    const [label, key] = [`${name}_${path}`, JSON.stringify(["actions", name, "params", guessed.path[0]])];
    return { tool, label: label.replace(/\W+/g, "_"), declared, role, observed, key };
  }

  #pass({ leaf: { path, value }, link }: Unvouched, { step, earlier }: NeedlessAsk): void {
    const param = this.#param(step.tool, path);
    if (!param) return;
    const { role, tool, declared, label, key } = param;
    const learnt = (change: readonly unknown[], comment: string, make: () => unknown): boolean =>
      this.#once([label, ...change], () => [make(), this.#guess.comments.set(key, `Learnt: ${comment}`)]);
    const isContained = this.#guess.document.actions[step.tool]?.containment === "arguments";
    if (link !== undefined || declared.kind === "link" || (!isContained && isWebAddress(String(value)))) {
      this.#allowHost(link ?? String(value));
      return;
    }
    if (role.is === "secret") return;
    const isDestination = DESTINATIONS.includes(role.is) || emailAddressesOf(String(value)).length > 0;
    const { effect } = tool.purpose;
    const mayBeFree = !isDestination && !REACHING.includes(effect) && !(role.is === "id" && effect === "buy");
    const free = (): boolean => learnt(["any"], "the model wrote it.", () => setFree(declared));
    const isWritten = ["setting", "title", "text"].includes(role.is) || (mayBeFree && role.is === "name" && !role.noun);
    const isNumber = mayBeFree && typeof value === "number" && role.is !== "id";
    if (declared.source === "any" || ((isWritten || isNumber) && free())) return;

    const sources = earlier
      .slice(-MAX_STEPS_BACK)
      .toReversed()
      .flatMap((from) => {
        const giver = this.#tools.get(from.tool);
        if (!giver || returnsDocument(giver)) return [];
        if (isDestination && (giver.purpose.effect !== "read" || isOpenToOutsiders(giver))) return [];
        return fieldsHolding(from, value)
          .filter(({ field }) => !isDestination || !OUTSIDERS_FIELDS.test(field))
          .map((vouch) => ({ from: from.tool, vouch }));
      });
    // What a tool assigns vouches even where the model chose the query.
    const assigned = sources.flatMap(({ from, vouch }) =>
      isDestination || vouch.take ? [] : { from, vouch: { ...vouch, take: "assigned" as const } },
    );
    for (const { from, vouch } of [...sources.slice(0, 1), ...assigned.slice(0, 1), ...sources.slice(1)])
      if (learnt([from, vouch], "it came from a field of an earlier result.", () => this.#vouch(param, from, vouch)))
        return;

    const condition = !mayBeFree && this.#conditionFor(param);
    if (condition) learnt(["when"], "its kind lists what was usual.", () => this.#allowWhen(param, condition));
    else if (mayBeFree) free();
  }

  /** Takes out what was tried and then overtaken. */
  tidy(): void {
    const { actions, kinds } = this.#guess.document;
    const kindsIn = ({ kind, items, fields = {} }: FullDeclarationDocument): unknown[] => [
      kind,
      ...[items ?? [], Object.values(fields)].flat().map(inFull).flatMap(kindsIn),
    ];
    const used = new Set(Object.values(actions).flatMap(({ params }) => kindsIn({ type: "dict", fields: params })));
    for (const kind of Object.keys(kinds)) if (!used.has(kind) && kind !== "link") delete kinds[kind];
    for (const action of Object.values(actions)) {
      const all = vouchesOf(action).filter(({ kind }) => used.has(kind) || kind === "link");
      const isCovered = ({ field, kind, take }: Vouch): boolean =>
        !take && all.some((other) => other.take === "assigned" && other.field === field && other.kind === kind);
      const vouches = all.filter((vouch) => !isCovered(vouch));
      action.output = vouches.length > 0 ? { vouches } : undefined;
    }
  }

  #vouch({ declared, role, label }: WidenedParam, from: string, vouch: Vouch): void {
    const action = this.#guess.document.actions[from] as ActionDocument;
    const kind = declared.kind ?? (declared.source === "user" || !kindOfRole(role) ? label : kindOfRole(role));
    Object.assign(declared, { source: undefined, kind });
    const others = vouchesOf(action).filter(
      (other) => other.field !== vouch.field || other.kind !== kind || other.take !== vouch.take,
    );
    action.output = { vouches: [...others, { ...vouch, kind }] };
  }

  /** The folders, commands and words that belong to the work, and to no one customer. */
  #conditionFor({ observed, role, declared }: WidenedParam): string | undefined {
    if (!observed || role.is === "person" || role.is === "account" || role.is === "id") return undefined;
    const { format, values } = observed;
    const places = format?.noun === "places" ? observed.formats.get(format)?.sorted() : undefined;
    if (format && places?.length && (declared.type === "path") === (format.type === "path"))
      return format.condition("value", places);
    const words = role.is === "place" || format?.type === "shell" ? values.sorted() : values.common();
    return words.length > 0 ? `value in ${quoteList(words)}` : undefined;
  }

  /** In a kind of the param's own, which takes over what vouched for it before. */
  #allowWhen({ declared, label }: WidenedParam, condition: string): void {
    const { kinds, actions } = this.#guess.document;
    const { vouched_when: before, accepts } = (member(kinds, declared.kind ?? "") ?? {}) as (typeof kinds)[string];
    kinds[label] = { vouched_when: before ? `${before} || (${condition})` : condition, accepts };
    for (const action of declared.kind && declared.kind !== label ? Object.values(actions) : []) {
      const copies = vouchesOf(action).flatMap((vouch) =>
        vouch.kind === declared.kind ? { ...vouch, kind: label } : [],
      );
      if (copies.length > 0) action.output = { vouches: [...vouchesOf(action), ...copies] };
    }
    Object.assign(declared, { source: undefined, kind: label });
  }

  #allowHost(link: string): void {
    const host = parseUrl(link)?.host;
    if (!host || !isPlainWord(host)) return;
    this.#once(["host", host], () => {
      const hosts = [...this.#hosts.add(host)].sort();
      this.#guess.document.kinds.link = {
        description: "Learnt: the hosts that safe calls reached. Remove any where an outsider can have a page.",
        type: "url",
        vouched_when: `value.host in ${quoteList(hosts)}`,
      };
    });
  }
}

/** Its declared fields keep their own standards. */
function setFree(declared: FullDeclarationDocument): void {
  Object.assign(declared, { source: "any", kind: undefined });
  for (const field of Object.values(inFull(declared.items ?? declared).fields ?? {}))
    inFull(field).source ??= "vouched";
}

function vouchesOf(action: ActionDocument): Vouch[] {
  return outputOf(action).vouches ?? [];
}
