import { type Action, channelNode, type FactQuery } from "../../ir/action.js";
import { declarationsIn, type Policy } from "../../ir/policy.js";
import { nodesOf } from "../../ir/traverse.js";

/** What a policy can ask about. Nothing else is recorded. */
export interface Interests {
  readonly vouching: boolean;
  /** Some output vouches without verifying, so what was sent could come back through it. */
  readonly laundering: boolean;
  readonly untrustedWords: boolean;
  /** History says which output each argument came from. */
  readonly origins: boolean;
  /** The folders and sites in the user's words. */
  readonly places: boolean;
  /** Which call was the latest change. */
  readonly changes: boolean;
  /** The nodes of the channels that `derivesFrom` names, each with whether all its outputs are untrusted. */
  readonly channels: ReadonlyMap<string, boolean>;
}

export function vouchesWithoutVerifying({ output }: Action): boolean {
  return !output.verifies && (output.trust === "trusted" || output.vouches.some(({ when }) => when === null));
}

function channelsAskedAbout({ definitions, tools }: Policy): Set<string> {
  const guards = tools.flatMap((tool) => tool.guards.map(({ when }) => when));
  const nodes = nodesOf([...definitions.map(({ value }) => value), ...guards]);
  return new Set(nodes.flatMap((node) => (node.op === "reaches" ? node.to : [])));
}

export function interestsOf(policy: Policy): Interests {
  const asks = (kind: FactQuery["kind"]): boolean =>
    policy.actions.some(({ facts }) => facts.some((query) => query.kind === kind));
  const accepted = new Set(declarationsIn(policy).flatMap(({ accepts = [] }) => accepts));
  const vouching = asks("arguments") || asks("vouched");
  const channels = asks("derivation") ? [...channelsAskedAbout(policy)] : [];
  const isUntrusted = (channel: string): boolean =>
    policy.actions.every(({ output }) => output.trust === "untrusted" || channelNode(output.channel) !== channel);
  return {
    vouching,
    laundering: vouching && policy.actions.some(vouchesWithoutVerifying),
    untrustedWords: asks("arguments") || asks("copied") || accepted.has("fresh"),
    origins: policy.observability.record !== undefined,
    places:
      accepted.has("inside") ||
      accepted.has("part") ||
      policy.actions.some(({ output }) => output.vouches.some(({ take }) => take === "site_links")),
    changes: accepted.has("fresh"),
    channels: new Map(channels.map((channel) => [channel, isUntrusted(channel)])),
  };
}
