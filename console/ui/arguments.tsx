import { Bot, Building2, type LucideIcon, ShieldCheck, TriangleAlert, User } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../api/client.js";
import { sessionAddress } from "./address.js";
import { Button, type Tone } from "./controls.js";
import { count, pairsOf } from "./format.js";
import { Text, Value } from "./text.js";

type Origin = Schemas["Origin"];
type Leaf = readonly [path: string, value: unknown];

const FOLD_ROWS = 100;

/** Each value under the path by which an origin names it. */
function leavesOf(value: unknown, path = ""): Leaf[] {
  const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (members.length === 0) return [[path, value]];
  return members.flatMap(([key, member]) =>
    leavesOf(member, Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key),
  );
}

const isUntrusted = (origin?: Origin): boolean => origin?.from === "output" && !origin.trusted;

/** A key such as "a.b" has the path of a nested value, and must not borrow its trust. */
function originOf(path: string, origins: readonly Origin[], leaves: readonly Leaf[]): Origin | undefined {
  const found = origins.filter((origin) => origin.path === path);
  const isShared = found.length > 0 && leaves.filter(([other]) => other === path).length > 1;
  return isShared ? found.find(isUntrusted) : found[0];
}

function describe({ from, trusted, tool, step, partly }: Origin): [Tone, LucideIcon, string] {
  if (from === "user") return ["good", User, "from the user"];
  if (from === "context") return ["good", Building2, "from the host"];
  if (from === "agent") return ["neutral", Bot, "written by the agent"];
  const source = `${partly ? "has an address " : ""}from ${tool}${step ? `, step ${step}` : ""}`;
  return trusted ? ["neutral", ShieldCheck, source] : ["bad", TriangleAlert, `${source}, not from the user`];
}

function OriginMark({ origin, session }: { readonly origin: Origin; readonly session?: string }): VNode {
  const [tone, Icon, words] = describe(origin);
  const href = session && origin.step ? sessionAddress(session, { step: String(origin.step) }) : undefined;
  const Tag = href ? "a" : "span";
  return (
    <Tag class={`origin badge ${tone}`} href={href}>
      <Icon size={12} />
      <Text>{words}</Text>
    </Tag>
  );
}

interface ArgumentsProps {
  readonly args: unknown;
  readonly origins?: readonly Origin[];
  /** With it, an origin links to its step. */
  readonly session?: string;
}

/** A call's arguments, each with where it came from. */
export function Arguments({ args, origins = [], session }: ArgumentsProps): VNode {
  const [isWhole, setWhole] = useState(false);
  const leaves = Object.keys(args ?? {}).length > 0 ? leavesOf(args) : [];
  if (leaves.length === 0) return <p class="arguments none">No arguments</p>;
  const rows = leaves.map(([path, value]) => ({ path, value, origin: originOf(path, origins, leaves) }));
  // So that no long value can push an outsider's out of sight.
  rows.sort((one, other) => Number(isUntrusted(other.origin)) - Number(isUntrusted(one.origin)));
  const shown = isWhole ? rows : rows.slice(0, FOLD_ROWS);
  return (
    <>
      <dl class="arguments">
        {shown.map(({ path, value, origin }, index) => (
          <div key={index} class={isUntrusted(origin) ? "untrusted" : undefined}>
            <dt>
              <Text mono>{path}</Text>
            </dt>
            <dd>
              <Value value={value} />
              {origin && <OriginMark origin={origin} session={session} />}
            </dd>
          </div>
        ))}
      </dl>
      {shown.length < leaves.length && (
        <Button onClick={() => setWhole(true)}>Show {count(leaves.length - shown.length)} more values</Button>
      )}
    </>
  );
}

/** The arguments in one line, for a list. */
export function ArgumentLine({ args }: { readonly args: unknown }): VNode {
  const members = Object.entries(args ?? {}).slice(0, 8);
  return (
    <Text line mono>
      {pairsOf(Object.fromEntries(members), ": ").join(", ")}
    </Text>
  );
}
