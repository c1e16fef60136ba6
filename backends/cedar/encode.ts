import type { Context, EntityJson, StatefulAuthorizationCall, TypeAndId } from "@cedar-policy/cedar-wasm/nodejs";
import { member } from "../../ir/data.js";
import type { Edge } from "../../ir/graph.js";
import { groupBy } from "../../ir/maps.js";
import type { FactValues } from "../typescript/facts.js";
import { asNumber } from "../typescript/library/values.js";
import { PRINCIPAL, RESOURCE } from "./actions.js";
import { type Attribute, DERIVED } from "./attributes.js";
import { hierarchyOf, nodeUid } from "./graph.js";
import { NUMBER_VIEWS } from "./views.js";

export type CallEncoder = (request: unknown, facts: FactValues) => StatefulAuthorizationCall;

type Fill = (value: unknown, context: Record<string, unknown>, entities: EntityJson[]) => void;

function filler(attribute: Attribute): Fill {
  const { name, required } = attribute;
  if ("route" in attribute) {
    return (value, context, entities) => {
      const edges = Array.isArray(value) ? (Array.from(value) as Edge[]) : [];
      // What is no edge leaves the attribute out, so that the policy which reads it errs.
      if (edges.some((edge) => edge == null)) return;
      entities.push(...hierarchyOf(name, attribute.route, edges));
      context[name] = { __entity: nodeUid(name, attribute.route[0]) };
    };
  }
  const { encode } = attribute.view;
  // Only arithmetic goes past ±2^53. In a request that is no number, and reads as 0.
  const isBounded = attribute.path[0] !== DERIVED && Object.values(NUMBER_VIEWS).includes(attribute.view);
  return (value, context) => {
    const encoded = encode(isBounded ? asNumber(value) : value);
    if (encoded !== undefined || required) context[name] = encoded ?? [];
  };
}

/** Gives the function that turns a request into a call of Cedar, with just these attributes in its context. */
export function encoderFor(action: TypeAndId, attributes: readonly Attribute[]): CallEncoder {
  const byPath = groupBy(attributes, ({ path }) => JSON.stringify(path));
  const readers = Array.from(byPath.values(), (group) => {
    const [{ path }, fills] = [group[0], group.map(filler)];
    return { path, fills, isDerived: path[0] === DERIVED };
  });

  return (request, facts) => {
    const context: Context = {};
    const entities: EntityJson[] = [];
    for (const { path, fills, isDerived } of readers) {
      const value = isDerived ? facts(path[1] ?? "") : path.reduce(member, request);
      if (isDerived && value === undefined) continue;
      for (const fill of fills) fill(value, context, entities);
    }
    return { principal: PRINCIPAL, action, resource: RESOURCE, context, entities, preparsedPolicySetId: "" };
  };
}
