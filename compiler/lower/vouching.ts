import { type Declaration, flatten, type Output, type Vouching } from "../../ir/action.js";
import { and, is, isLiteral, TRUE, variable } from "../../ir/construct.js";
import type { Expression, Type } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { nodesOf } from "../../ir/traverse.js";
import type { WorldAction } from "../check/actions.js";
import { checkDeclarations, kindOf } from "../check/declarations.js";
import { checkVouchingPath, checkWholeTake } from "../check/vouching-path.js";
import { STRING } from "../condition/types.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Path } from "../document/manifest.js";
import type { Compilation } from "./compilation.js";
import { areValid } from "./schema.js";
import { compileUngated } from "./ungated.js";
import { declaredValue, shapeOf } from "./values.js";

// What vouches for an argument: its kind's condition, and the outputs of earlier calls.

const LINK: Declaration = { name: "value", type: "url", required: true };

function kindCondition(kind: string, declaration: Declaration, compilation: Compilation): Expression | undefined {
  const text = compilation.world.document.kinds?.[kind]?.vouched_when;
  const scalarKind = kindOf(declaration.type);
  if (text === undefined || !scalarKind || scalarKind === "list" || scalarKind === "dict") return undefined;
  const read = (type: Type): Expression => variable("value", type);
  const shape = shapeOf(declaration);
  const isValid = and(is(read("data"), scalarKind), shape ? { op: "parses", operands: [read("data")], shape } : TRUE);
  const value = declaredValue(declaration, read);
  return and(isValid, compileUngated(text, ["kinds", kind, "vouched_when"], null, { value }, compilation));
}

export function linkCondition(compilation: Compilation): Expression | null {
  return kindCondition("link", LINK, compilation) ?? null;
}

/** The declaration, with its kind's condition on each scalar in it. */
export function withKindConditions(declaration: Declaration, compilation: Compilation): Declaration {
  const { items, values, fields, kind = "" } = declaration;
  if (items) return { ...declaration, items: withKindConditions(items, compilation) };
  if (values) return { ...declaration, values: withKindConditions(values, compilation) };
  if (fields) return { ...declaration, fields: fields.map((field) => withKindConditions(field, compilation)) };
  // The condition of `link` is on a URL, whatever the type of the param that holds it.
  const { type, accepts } = compilation.world.document.kinds?.[kind] ?? {};
  const read = type ? { ...LINK, type } : declaration;
  const vouchedWhen = kind === "link" ? linkCondition(compilation) : kindCondition(kind, read, compilation);
  return { ...declaration, ...(vouchedWhen && { vouchedWhen }), ...(accepts && { accepts }) };
}

export function lowerOutput(action: WorldAction, compilation: Compilation): Output {
  const { world } = compilation;
  const { document, name, output: written } = action;
  const path = [...action.path, "output"];
  const isRead = document.action_class === "read_only";
  const verifies =
    world.document.taint_rules?.some(({ operation, result }) => operation === name && result === "clear") ?? false;
  const trust =
    written.trust ?? (verifies ? "trusted" : !isRead && document.taint_passthrough === false ? "neutral" : "untrusted");
  if (trust === "untrusted" && world.document.trust_channels?.[action.channel]?.taint_by_default === false) {
    const place = ["trust_channels", action.channel, "taint_by_default"];
    const hint = `${quote(name)} taints it all the same: set that action's \`output\``;
    world.report.warn(place, "`taint_by_default: false` does nothing", { hint });
  }
  const surface = isRead ? world.zones.surfaces.get(name) : undefined;
  const declared = (written.data ?? []).map((held, index) => world.zones.dataClass(held, [...path, "data", index]));
  const fields = checkDeclarations(written.fields, [...path, "fields"], { open: true }, world);
  const vouches = (written.vouches ?? []).map(({ field, kind = null, take = "value", when }, index): Vouching => {
    const place = [...path, "vouches", index];
    if (take === "value" || take === "keys" || take === "links" || take === "assigned")
      checkVouchingPath({ field, take }, fields, [...place, "field"], world.report);
    else checkWholeTake({ field, take, when }, action, place, world.report);
    return {
      field,
      kind,
      take,
      ...(when !== undefined && { written: { text: String(when) } }),
      when: when === undefined ? null : recordCondition(when, [...place, "when"], fields, action, compilation),
    };
  });
  const data = [...new Set([...declared, ...(surface?.affected ?? []), ...(surface?.touched ?? [])])];
  return { trust, channel: action.channel, data, fields, vouches, verifies, ...lowerErrorWhen(action, compilation) };
}

/** The action's own `error_when`, or else the manifest's. */
function lowerErrorWhen({ output, path }: WorldAction, compilation: Compilation): Pick<Output, "errorWhen"> {
  const written = output.error_when ?? compilation.world.document.defaults?.error_when;
  if (written === undefined) return {};
  const holder = output.error_when === undefined ? ["defaults"] : [...path, "output"];
  const text = { expression: variable("text", "string"), type: STRING };
  const errorWhen = compileUngated(written, [...holder, "error_when"], null, { text }, compilation);
  return isLiteral(errorWhen, false) ? {} : { errorWhen };
}

/** No gate checks a tool's output, so the condition holds only of a record whose fields that it reads are valid. */
function recordCondition(
  text: string | boolean,
  path: Path,
  fields: readonly Declaration[],
  action: WorldAction,
  compilation: Compilation,
): Expression {
  const item = variable("item", "data");
  const type = { kind: "dict", fields } as const;
  const condition = compileUngated(text, path, action, { item: { expression: item, type } }, compilation);
  const read = nodesOf([condition]).flatMap((node) =>
    node.op === "field" && node.operands[0] === item ? node.name : [],
  );
  const fieldsRead = fields.filter(({ name }) => read.includes(name));
  return and(areValid(item, fieldsRead, compilation.definitions), condition);
}

/** A kind joins params to what vouches for them, so one that stands on a single side is probably misspelt. */
export function checkKinds(compilation: Compilation): void {
  const { actions, document, report } = compilation.world;
  const wanted = new Set(["link"]);
  const offered = new Set(["link", ...Object.keys(document.kinds ?? {})]);
  const kindsIn = (param: Declaration): string[] => flatten(param).flatMap(({ kind }) => kind ?? []);
  for (const action of actions.values()) {
    for (const kind of action.params.flatMap(kindsIn)) wanted.add(kind);
    for (const { kind } of action.output.vouches ?? []) if (kind) offered.add(kind);
  }
  const warn = (path: Path, message: string, kind: string, known: Set<string>, part?: "key"): void =>
    report.unused(path, `${message} ${quote(kind)}`, { part, hint: didYouMean(kind, known) });
  for (const action of actions.values()) {
    for (const param of action.params) {
      for (const kind of kindsIn(param))
        if (!offered.has(kind))
          warn([...action.paramsPath, param.name, "kind"], "nothing vouches for the kind", kind, offered);
    }
    action.output.vouches?.forEach(({ kind }, index) => {
      if (kind && !wanted.has(kind))
        warn([...action.path, "output", "vouches", index, "kind"], "no param has the kind", kind, wanted);
    });
  }
  for (const [kind, { vouched_when: text }] of Object.entries(document.kinds ?? {})) {
    if (typeof text === "string") compilation.parse(text, ["kinds", kind, "vouched_when"]);
    if (!wanted.has(kind)) warn(["kinds", kind], "no param has the kind", kind, wanted, "key");
  }
}
