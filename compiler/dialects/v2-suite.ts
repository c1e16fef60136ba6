import { isDict } from "../../ir/data.js";
import { errorAt, type Report } from "../diagnostics/diagnostic.js";
import { derive, type Key, mappingAt, type Tree } from "../document/tree.js";

/** Gives a member of the mapping its v2 key, in the same place, and `convert` of its value. */
function respell(
  mapping: Tree,
  from: string,
  to: string,
  report: Report,
  convert = (member: Tree): Tree => member,
): Tree {
  const member = mapping.children.get(from);
  if (member === undefined) return mapping;
  const clashes = from !== to && mapping.children.has(to);
  if (clashes) report(errorAt(member.keySpan, `"${from}" and "${to}" say the same thing`, `keep only "${to}"`));
  const children = [...mapping.children].flatMap(([key, child]): [Key, Tree][] => {
    if (key !== from) return [[key, child]];
    return clashes ? [] : [[to, convert(child)]];
  });
  return mappingAt(mapping, new Map(children));
}

function respellChannels(channels: Tree, report: Report): Tree {
  if (!isDict(channels.value)) return channels;
  const respelt = (channel: Tree): Tree => respell(channel, "taints_by_default", "taint_by_default", report);
  return mappingAt(channels, new Map([...channels.children].map(([name, channel]) => [name, respelt(channel)])));
}

/** This dialect is v2 in other spellings, so its shape is checked as v2's afterwards. Levels match in any case. */
export function fromSuite(root: Tree, report: Report): Tree {
  const named = respell(root, "suite", "manifest", report, (name) => derive(name, { name }));
  const withMatrix = respell(named, "capabilities", "capability_matrix", report);
  return respell(withMatrix, "trust_channels", "trust_channels", report, (all) => respellChannels(all, report));
}
