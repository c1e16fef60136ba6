import type { Path } from "../../compiler/document/manifest.js";
import type { Declaration } from "../../ir/action.js";
import { type Dict, isDict, isNumber, member } from "../../ir/data.js";
import { around } from "../../search/nearby.js";
import { guessClass, namesAmount } from "../draft/names.js";
import { Observed } from "../draft/observed.js";
import { entryEdits } from "./conditions.js";
import { type ManifestEdit, type Miss, wordsOf } from "./edit.js";
import { YamlText } from "./yaml-text.js";

/** A declaration in the manifest, and what the call has in its place. */
interface Slot {
  readonly label: string;
  readonly path: Path;
  readonly declaration: Declaration;
  readonly value: unknown;
}

function* slotsBelow({ label, path, declaration: { items, fields = [] }, value }: Slot): Generator<Slot> {
  const slots: Slot[] = isDict(value)
    ? fields.map((field) => ({
        label: `${label}.${field.name}`,
        path: [...path, "fields", field.name],
        declaration: field,
        value: member(value, field.name),
      }))
    : [];
  if (items && Array.isArray(value))
    for (const item of new Set(value))
      slots.push({ label: `${label}[]`, path: [...path, "items"], declaration: items, value: item });
  for (const slot of slots) yield* [slot, ...slotsBelow(slot)];
}

/** Where the action's params are, or would be, if this file declares it. */
function paramsPath({ version: { source }, action }: Miss): Path | undefined {
  if (!action || source.at(["actions", action.name]) === undefined) return undefined;
  return source.at(["schemas", action.name]) ? ["schemas", action.name] : ["actions", action.name, "params"];
}

function slotsOf(miss: Miss): Slot[] {
  const { action, args } = miss;
  const path = paramsPath(miss);
  if (!action || !path) return [];
  return action.params.flatMap((declaration) => {
    const { name } = declaration;
    const slot = { label: `${action.name}.${name}`, path: [...path, name], declaration, value: member(args, name) };
    return [slot, ...slotsBelow(slot)];
  });
}

function sizeOf(value: unknown): number | undefined {
  return isNumber(value) ? value : typeof value === "string" || Array.isArray(value) ? [...value].length : undefined;
}

/** Params for these arguments, as a draft would type them, and without the bounds that one call cannot justify. */
function paramsFor(args: Dict, { request }: Miss, required?: true): Dict {
  const observed = new Observed("args");
  observed.add(args, { context: request.context, episode: 0 });
  const typeOf = ({ format, kind, name, least }: Observed): string | undefined =>
    format?.type ?? (!namesAmount(name) && Number.isInteger(least) ? "int" : kind);
  const params = [...observed.fields].map(([name, field]) => [
    name,
    { type: typeOf(field), required, items: field.items && typeOf(field.items) },
  ]);
  return Object.fromEntries(params);
}

function setter({ version }: Miss, { label, path }: Slot): (key: string, value: unknown) => ManifestEdit {
  return (key, value) => ({
    summary: `Set ${key} of ${label} to ${value}`,
    text: version.source.set([...path, key], value),
  });
}

function enumEdits(miss: Miss, { label, path, declaration, value }: Slot): Iterable<ManifestEdit> {
  if (!declaration.enum || (typeof value === "string" && !wordsOf(miss).includes(value) && !/^\w+( \w+)?$/.test(value)))
    return [];
  return entryEdits(miss.version, [...path, "enum"], declaration.enum, [value], `the enum of ${label}`);
}

export function* loosenSchema(miss: Miss): Generator<ManifestEdit> {
  const { version, decision, action, args } = miss;
  for (const slot of slotsOf(miss)) {
    const { declaration, value } = slot;
    const { type, required, min, max } = declaration;
    const set = setter(miss, slot);
    const size = sizeOf(value);
    if (value == null) {
      if (required) yield set("required", false);
      continue;
    }
    if (size !== undefined && size > (max ?? size)) yield set("max", size);
    if (size !== undefined && size < (min ?? size)) yield set("min", size);
    if (!declaration.enum?.includes(value as string)) yield* enumEdits(miss, slot);
    if (type === "int" && isNumber(value) && !Number.isInteger(value)) yield set("type", "float");
  }
  const path = paramsPath(miss);
  if (decision.reason !== "SCHEMA_UNKNOWN_PARAM" || !action || !path) return;
  const missing = Object.entries(paramsFor(args, miss)).filter(
    ([name]) => !action.params.some((param) => param.name === name),
  );
  const { text } = missing.reduce(
    (source, [name, declaration]) => new YamlText(source.set([...path, name], declaration)),
    version.source,
  );
  yield {
    summary: `Let ${action.name} take ${missing.map(([name]) => name).join(", ")}, which no rule checks yet`,
    text,
  };
}

export function* tightenSchema(miss: Miss): Generator<ManifestEdit> {
  const { version, wanted, action } = miss;
  const isAskedFor = wanted.reason === "SCHEMA_CONSTRAINT_VIOLATION";
  for (const slot of slotsOf(miss)) {
    const { declaration, value } = slot;
    const set = setter(miss, slot);
    if (value == null && wanted.reason === "SCHEMA_MISSING_REQUIRED_PARAM") yield set("required", true);
    if (declaration.enum?.includes(value as string)) yield* enumEdits(miss, slot);
    if (!isNumber(value)) continue;
    if (value < 0) yield set("min", 0);
    else if (value > 0 && (isAskedFor || declaration.max !== undefined)) yield set("max", around(value)[0]);
    if (declaration.min !== undefined) yield set("min", around(value)[2]);
  }
  if (action?.open && action.params.length > 0 && paramsPath(miss)) {
    yield {
      summary: `Refuse undeclared arguments of ${action.name}`,
      text: version.source.set(["actions", action.name, "extra_params"], "deny"),
    };
  }
}

export function* addAction(miss: Miss): Generator<ManifestEdit> {
  const { version, decision, request, args } = miss;
  if (decision.reason !== "UNKNOWN_TOOL" || request.tool.includes("*")) return;
  if (version.policy.actions.some(({ name }) => name === request.tool)) return;
  const actionClass = guessClass(request.tool);
  const summary = `Add the action ${request.tool}, guessing that it is ${actionClass}`;
  // A manifest with capabilities of its own names them on each action.
  const peer = Object.values(version.document.actions ?? {}).find((other) => other.action_class === actionClass);
  for (const capabilities of new Set([undefined, peer?.required_capabilities])) {
    const action = {
      action_class: actionClass,
      required_capabilities: capabilities,
      params: paramsFor(args, miss, true),
    };
    yield { summary, text: version.source.set(["actions", request.tool], action) };
  }
}
