import type { Declaration } from "../../ir/action.js";
import { getOrInsert } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import { withoutConstraints } from "../check/declarations.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { checkAttribute, hasAttributes } from "./attributes.js";
import { checkElement, hasElements } from "./elements.js";
import { asEntryRead, asRecordRead, checkCounter, checkRecord } from "./entries.js";
import { inOrder, referenceOf, withoutPrefix } from "./missing.js";
import { assuming, type CheckScope, expectConstantText, fail } from "./scope.js";
import type { Name, Operands, Syntax, SyntaxOf } from "./syntax.js";
import { boolean, constant, INVALID, operation, type TypedTerm } from "./term.js";
import { declaredType, describeType } from "./types.js";

type MemberSyntax = SyntaxOf<"member" | "index">;

/** A member of a dict. `declaration` is undefined where another of the rule's actions has it, but not this one. */
interface DictMember {
  readonly parent: TypedTerm;
  readonly name: Name;
  /** Such as `.memo`. */
  readonly step: string;
  readonly reference: string;
  readonly declaration: Declaration | undefined;
}

function nameOf(node: MemberSyntax, scope: CheckScope): Name | undefined {
  if (node.kind === "member") return node.member;
  const name = expectConstantText(node.index, scope, "the name", "write it in quotes, or declare a `map`");
  return name === undefined ? undefined : { name, start: node.index.start, end: node.index.end };
}

const paramsOfPeers = new WeakMap<CheckScope["peers"], Map<string, Declaration>>();

/** The params of all the rule's actions, each as the first that has it declares it. */
function peerParams({ peers }: CheckScope): ReadonlyMap<string, Declaration> {
  return getOrInsert(
    paramsOfPeers,
    peers,
    () => new Map(peers.flatMap((peer) => peer.params.map((param) => [param.name, param] as const)).reverse()),
  );
}

function reportUnknown({ parent, name }: DictMember, fields: readonly Declaration[], scope: CheckScope): void {
  const { report } = scope.environment.world;
  if (report.hasErrorAt(scope.path, name)) return;
  const suggest = (known: readonly Declaration[]): string | undefined => didYouMean(name.name, known);
  if (parent.reference === "args") {
    const wasDropped = scope.peers.some(({ paramsPath }) => report.wasDropped([...paramsPath, name.name]));
    const owner = scope.peers.length === 1 ? `${quote(scope.peers[0]?.name)} has no` : "none of these actions has a";
    const hint = suggest(scope.peers.flatMap((peer) => peer.params)) ?? "declare it under `params`";
    if (!wasDropped) fail(scope, name, `${owner} param ${quote(name.name)}`, hint);
  } else if (parent.reference !== "context") {
    fail(scope, name, `no field ${quote(name.name)} is declared`, suggest(fields) ?? "declare it under `fields`");
  } else if (!report.wasDropped(["context", name.name])) {
    fail(scope, name, `the context has no ${quote(name.name)}`, suggest(fields) ?? "declare it under `context`");
  }
}

function findMember(parent: TypedTerm, name: Name, scope: CheckScope): DictMember | undefined {
  if (parent.type.kind !== "dict") {
    const hint = parent.type.kind === "string" ? "declare it as a url, email, path or shell" : undefined;
    fail(scope, name, `${describeType(parent.type)} has no ${quote(name.name)}`, hint);
    return undefined;
  }
  const step = /^[A-Za-z_]\w*$/.test(name.name) ? `.${name.name}` : `[${quote(name.name)}]`;
  const declaration = parent.type.fields.find((candidate) => candidate.name === name.name);
  const member = { parent, name, step, reference: `${referenceOf(parent, scope)}${step}`, declaration };
  if (declaration || (parent.reference === "args" && peerParams(scope).has(name.name))) return member;
  reportUnknown(member, parent.type.fields, scope);
  return undefined;
}

/** `cwd`, `home` and `project` need no declaration, and are required only where no `has` guards them. */
function isImplicit({ parent, name }: DictMember, scope: CheckScope): boolean {
  return parent.reference === "context" && !scope.environment.world.document.context?.[name.name];
}

export function checkMember(node: MemberSyntax, scope: CheckScope): TypedTerm {
  const counter = asEntryRead("counters", node, scope);
  if (counter) return checkCounter(counter, false, scope);
  const record = asRecordRead(node, scope);
  if (record) return checkRecord(record, scope);
  const parent = scope.check(node.target, scope);
  if (hasElements(parent.type)) return checkElement(node, parent, false, scope);
  const name = parent.type.kind === "unknown" ? undefined : nameOf(node, scope);
  if (!name) return { ...INVALID, presence: parent.presence };
  if (hasAttributes(parent.type)) return checkAttribute(parent, name, scope);
  const member = findMember(parent, name, scope);
  if (!member) return INVALID;

  const { reference, step } = member;
  const isGuarded = scope.present.includes(reference) || parent.filled?.includes(step) === true;
  const shown = /[[#]/.test(reference) ? scope.text.slice(node.start, node.end) : reference;
  const guardHint = `guard it: has(${shown}) && …`;
  let { declaration } = member;
  if (!declaration) {
    if (!isGuarded)
      return fail(
        scope,
        node,
        `${quote(scope.action?.name)} has no param ${quote(name.name)}`,
        `${guardHint}, or narrow \`actions\``,
      );
    if (!scope.action?.open) return INVALID;
    // The argument may come all the same, and must then not slip past the rule by its type.
    const ofPeer = peerParams(scope).get(name.name) as Declaration;
    declaration = getOrInsert(scope.needs.borrowed, name.name, () => withoutConstraints(ofPeer));
  }
  if (isImplicit(member, scope)) declaration = { ...declaration, required: !isGuarded };
  if (parent.reference === "context") scope.needs.readContext(declaration);
  const optional = !declaration.required && !isGuarded;
  if (optional && declaration.type !== "list")
    return fail(scope, node, `${shown} may be absent`, `${guardHint}, or declare it \`required: true\``);

  const type = declaredType(declaration);
  return {
    node: { kind: "member", operands: [parent], name: name.name, optional },
    type,
    reference,
    filled: type.kind === "dict" && parent.filled ? withoutPrefix(parent.filled, step) : undefined,
    presence: parent.presence,
  };
}

/** What lies on the way to the member is not missed, but a key on that way must be there. */
export function checkHas([node]: Operands, scope: CheckScope): TypedTerm {
  const test = probe(node, scope);
  const misses = inOrder(scope.operands.map((operand) => operand.misses));
  return { ...test, misses: misses?.filter(({ reference }) => !test.presentIfTrue?.includes(reference)) };
}

function probe(node: Syntax, scope: CheckScope): TypedTerm {
  if (node.kind === "name" && node.name === "actor") return boolean({ kind: "has", operands: [], name: "actor" });
  if (node.kind !== "member" && node.kind !== "index") {
    const value = node.kind === "name" || node.kind === "call" ? scope.check(node, scope) : undefined;
    if (value?.presence && value.presence.presentIfTrue?.at(-1) === value.reference) return value.presence;
    return value?.type.kind === "unknown" ? INVALID : fail(scope, node, "has(…) takes a member, such as args.memo");
  }
  const counter = asEntryRead("counters", node, scope);
  if (counter) return checkCounter(counter, true, scope);
  if (asRecordRead(node, scope)) return scope.check(node, scope).presence ?? INVALID;

  // `has(args.a.b)` needs no guard for `args.a`.
  const isNested =
    (node.target.kind === "member" || node.target.kind === "index") && !asEntryRead("counters", node.target, scope);
  const outer = isNested ? probe(node.target, scope) : undefined;
  if (outer?.type.kind === "unknown") return INVALID;
  const parent = scope.check(node.target, assuming(scope, outer?.presentIfTrue));
  const above = [...(outer?.presentIfTrue ?? []), ...(parent.presence?.presentIfTrue ?? [])];
  if (hasElements(parent.type)) {
    const { presence = INVALID } = checkElement(node, parent, true, scope);
    return {
      ...(outer ? operation("and", [outer, presence]) : presence),
      presentIfTrue: [...above, ...(presence.presentIfTrue ?? [])],
    };
  }
  const name = parent.type.kind === "unknown" ? undefined : nameOf(node, scope);
  if (name && hasAttributes(parent.type)) {
    checkAttribute(parent, name, scope);
    return outer ?? parent.presence ?? constant(true);
  }
  const member = name && findMember(parent, name, scope);
  if (!member) return { ...constant(false), presentIfTrue: above };

  if (parent.reference === "context" && member.declaration) scope.needs.readContext(member.declaration);
  const canBePresent = member.declaration !== undefined || scope.action?.open;
  const test = canBePresent ? boolean({ kind: "has", operands: [parent], name: member.name.name }) : constant(false);
  return { ...test, presentIfTrue: [...above, member.reference] };
}
