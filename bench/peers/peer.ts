import { isRequest, type Request } from "../../ir/request.js";
import { CAPABILITIES, type ParamType, type WorkloadTool } from "../workload.js";

/** A peer gives only a verdict, where our engines also name the reason, the action and the rule. */
export type PeerVerdict = "allow" | "ask" | "deny";
export type PeerDecide = (request: unknown) => PeerVerdict;
export type Peer = (tools: readonly WorkloadTool[]) => PeerDecide | Promise<PeerDecide>;

export const HAS_TYPE: Readonly<Record<ParamType, (value: unknown) => boolean>> = {
  str: (value) => typeof value === "string",
  int: Number.isSafeInteger,
  bool: (value) => typeof value === "boolean",
};

/** The request gate, in the host, for the peers that run inside one. The workload declares no data class. */
export function passesGate(request: unknown): request is Request {
  return isRequest(request) && !request.data?.length;
}

/** The workload declares no actor, and an unknown one has no capabilities. */
export function levelOf({ actor, trust }: Request): string {
  if (actor != null) return "";
  if (trust === "trusted" || trust === "semi_trusted") return trust;
  return trust?.toLowerCase() ?? "untrusted";
}

export function levelsWith(capability: string): string[] {
  return Object.keys(CAPABILITIES).filter((level) => CAPABILITIES[level]?.includes(capability));
}

export const json: (value: unknown) => string = JSON.stringify;
