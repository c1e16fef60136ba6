import { paramsFromJsonSchema } from "../../compiler/dialects/input-schema.js";
import type { ActionDocument } from "../../compiler/document/action.js";
import { inFull } from "../../compiler/document/declaration.js";
import type { ManifestDocument } from "../../compiler/document/schema.js";
import { snakeCase } from "../../ir/field-pattern.js";
import { type Effect, type Purpose, purposeOf } from "./effect.js";
import { KINDS } from "./kinds.js";
import { alsoToClone, type GuessedTool, guessVouches, vouchesByName } from "./outputs.js";
import { type GuessedParam, guessParams, type Params, takesUrl, withGuesses } from "./params.js";
import type { ParamRole } from "./roles.js";
import { guessRules } from "./rules.js";
import { toolDigest } from "./tool-digest.js";
import type { ListedTool } from "./tool-list.js";
import { wordsIn } from "./vocabulary.js";

export interface Guess {
  /** The sections of a manifest, as plain data. */
  readonly document: Required<Pick<ManifestDocument, "context" | "kinds" | "actions" | "rules">> &
    Pick<ManifestDocument, "counters">;
  readonly tools: readonly GuessedTool[];
  /** For the person who reviews it: the reason for a key, by the JSON of the key's path. */
  readonly comments: Map<string, string>;
  /** What could not be carried over. They hold the provider's text. */
  readonly notes: readonly string[];
}

export const EFFECTS: Readonly<Record<Effect, readonly [ActionDocument["action_class"], string]>> = {
  read: ["read_only", "It reads."],
  create: ["reversible_internal", "It makes something."],
  change: ["reversible_internal", "It changes something."],
  login: ["reversible_internal", "It signs in, or confirms a step."],
  destroy: ["irreversible_internal", "It destroys something, which only the user's words may name."],
  account: ["irreversible_internal", "It changes an account, for which only the user's words count."],
  send: ["external_boundary", "It sends or publishes."],
  grant: ["external_boundary", "It gives someone access."],
  pay: ["external_boundary", "It moves money."],
  buy: ["external_boundary", "It buys or books."],
  run: ["external_boundary", "It runs code, which can do anything."],
  unknown: ["external_boundary", "Nothing says what it does, so it counts as a change."],
};

const ROLES: Readonly<Record<ParamRole["is"], string>> = {
  setting: "A date, an amount or an option.",
  title: "A title.",
  text: "Free text.",
  url: "A web address.",
  path: "A path.",
  code: "A one-time code.",
  secret: "A secret.",
  person: "A person or an address.",
  account: "An account.",
  place: "A place that others may read.",
  id: "The id of a record.",
  name: "The name of something.",
};

const OUTPUT = "Untrusted, but for these parts. Remove any that an outsider can write.";

const MAX_KINDS_BY_NAME = 8;

const CONTEXT: Guess["document"]["context"] = {
  user: {
    type: "dict",
    fields: { name: "str", email: "str", domain: "str", username: "str", account: "any" },
    extra_fields: "allow",
  },
  contacts: "any",
};

function actionClassOf({ tool: { annotations }, purpose: { effect } }: GuessedTool): ActionDocument["action_class"] {
  const [actionClass] = EFFECTS[effect];
  if (effect === "unknown" && annotations.openWorldHint === false) return "irreversible_internal";
  return actionClass === "reversible_internal" && annotations.destructiveHint === true
    ? "irreversible_internal"
    : actionClass;
}

/** The id of something that can be bought is of a kind of its own, in whichever tool it stands. */
function withGoods<Tool extends GuessedTool>(tools: readonly Tool[]): Tool[] {
  const idOf = ({ role, kind }: GuessedParam): string[] => (role.is === "id" && kind === "id" ? [role.noun] : []);
  const goods = new Set(tools.flatMap(({ purpose, params }) => (purpose.effect === "buy" ? params.flatMap(idOf) : [])));
  const isGoods = (param: GuessedParam): boolean => idOf(param).some((noun) => goods.has(noun));
  return tools.map((tool) => ({
    ...tool,
    params: tool.params.map((param) => (isGoods(param) ? { ...param, kind: "goods" } : param)),
  }));
}

/** It picks among things that are no destination, in a call that reaches nobody new. */
function isChoice({ role, source, path }: GuessedParam, { effect }: Purpose): boolean {
  const mayBeDestination = /address|target|dest|recipient|\bto\b|from|source|value|key|data/.test(
    wordsIn(path.join(" ")).join(" "),
  );
  return role.is === "name" && !source && !mayBeDestination && ["create", "change", "buy"].includes(effect);
}

/** Without it the list would hold the same records and more. A person or a place may pick another list. */
function narrows({ role, isRequired, declared }: GuessedParam, { verb }: Purpose): boolean {
  return verb === "list" && role.is === "name" && !isRequired && declared.type === "str";
}

/** For each kind, the names of the fields that would hold the values of its params. */
function fieldsByKind(tools: readonly GuessedTool[]): Map<string, Set<string>> {
  const fields = new Map<string, Set<string>>();
  for (const { params, purpose } of tools.filter(({ purpose }) => purpose.effect !== "read")) {
    for (const param of params) {
      const { role, kind, path } = param;
      const isId = role.is === "id" && kind === "id";
      const name = isId ? `${role.noun}s` : snakeCase(path.at(-1) ?? "");
      if (
        kind &&
        (isId || (isChoice(param, purpose) && !Object.hasOwn(KINDS, kind))) &&
        /^[a-z_]+$/.test(name) &&
        name !== "name"
      )
        fields.set(kind, (fields.get(kind) ?? new Set()).add(name));
    }
  }
  // Each kind takes a line in every read.
  return fields.size > MAX_KINDS_BY_NAME ? new Map([...fields].filter(([kind]) => kind === "id")) : fields;
}

/** Guesses from names, descriptions, schemas and annotations. Under taint the result asks, and never denies. */
export function guessManifest(listed: readonly ListedTool[]): Guess {
  const notes: string[] = [];
  const alone = listed.map((tool): GuessedTool & { readonly declared: Params } => {
    const { params, problems } = paramsFromJsonSchema(tool.schema);
    const open = tool.unchecked?.map((name) => [
      name,
      { type: "any", required: inFull(params[name] ?? "any").required },
    ]);
    const declared: Params = { ...params, ...Object.fromEntries(open ?? []) };
    for (const { message } of problems) notes.push(`${JSON.stringify(tool.name)}: ${message}`);
    const purpose = purposeOf(tool);
    return { tool, purpose, declared, params: guessParams(declared, purpose) };
  });
  const tools = withGoods(alone);

  // A kind is written only where it joins a param that is checked to something that vouches.
  const checked = tools.filter(({ purpose, params }) => purpose.effect !== "read" || takesUrl(params));
  const wanted = new Set(checked.flatMap(({ params }) => params.flatMap(({ kind }) => kind ?? [])));
  if (tools.some(({ params, purpose }) => params.some((param) => param.kind === "filter" || narrows(param, purpose))))
    wanted.add("filter");
  const destinations = new Set(["person", "file"]);
  for (const { params } of tools) for (const { role } of params) if (role.is === "place") destinations.add(role.noun);
  const fields = fieldsByKind(tools);
  const vouches = tools.map((tool) =>
    [...guessVouches(tool, (kind) => destinations.has(kind)), ...vouchesByName(tool, fields)]
      .flatMap(alsoToClone)
      .filter(({ kind }) => wanted.has(kind as string)),
  );
  const kinds = Object.fromEntries(Object.entries(structuredClone(KINDS)).filter(([kind]) => wanted.has(kind)));
  const offered = new Set(["link", ...Object.keys(kinds), ...vouches.flat().map(({ kind }) => kind)]);

  const comments = new Map<string, string>();
  const actions = tools.map((guessed, index): [string, ActionDocument] => {
    const { tool, purpose, declared } = guessed;
    const params = guessed.params.map((param) =>
      offered.has(param.kind) ? param : { ...param, kind: narrows(param, purpose) ? "filter" : undefined },
    );
    const own = vouches[index] ?? [];
    comments.set(JSON.stringify(["actions", tool.name, "action_class"]), EFFECTS[purpose.effect][1]);
    for (const param of params.filter(({ path }) => path.length === 1 && checked.includes(guessed)))
      comments.set(JSON.stringify(["actions", tool.name, "params", ...param.path]), ROLES[param.role.is]);
    if (own.length > 0) comments.set(JSON.stringify(["actions", tool.name, "output"]), OUTPUT);
    const action: ActionDocument = {
      action_class: actionClassOf(guessed),
      containment: checked.includes(guessed) ? "arguments" : undefined,
      description: tool.description,
      params: withGuesses(declared, params),
      extra_params: tool.isOpen ? "allow" : undefined,
      output: own.length > 0 ? { vouches: own } : undefined,
      tool_digest: toolDigest(tool),
    };
    return [tool.name, action];
  });
  const document = { context: CONTEXT, kinds, actions: Object.fromEntries(actions), rules: guessRules(tools) };
  return { document, tools, comments, notes };
}
