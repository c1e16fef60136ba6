import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkManifest } from "../compiler/index.js";
import type { Dict } from "../ir/data.js";
import type { Policy } from "../ir/policy.js";
import { smallerValues } from "./generators/shrink.js";

/** A manifest and a request, as JSON. */
export interface Case {
  readonly manifest: Dict;
  readonly request: unknown;
}

/** Null if the manifest is not valid. */
export function policyOf(manifest: Dict): Policy | null {
  return checkManifest(JSON.stringify(manifest)).policy;
}

/** The value with parts left out until no one more can go. */
async function shrinkValue<Value>(start: Value, stillFails: (value: Value) => Promise<boolean>): Promise<Value> {
  let value = start;
  // After a cut the search goes on from the same position, as the cuts before it have just been refused.
  for (let position = 0, refused = 0, candidates = [...smallerValues(value)]; refused < candidates.length; ) {
    position %= candidates.length;
    if (await stillFails(candidates[position] as Value)) {
      value = candidates[position] as Value;
      candidates = [...smallerValues(value)];
      refused = 0;
    } else {
      position++;
      refused++;
    }
  }
  return value;
}

/** A small case that still fails. `checkerOf` is called once for each valid manifest that is tried. */
export async function shrinkCase(
  start: Case,
  checkerOf: (policy: Policy) => Promise<(request: unknown) => boolean>,
): Promise<Case> {
  const manifest = await shrinkValue(start.manifest, async (smaller) => {
    const policy = policyOf(smaller);
    return policy !== null && (await checkerOf(policy))(start.request);
  });
  const fails = await checkerOf(policyOf(manifest) as Policy);
  const request = await shrinkValue(start.request, async (smaller) => fails(smaller));
  return request === start.request ? { manifest, request } : shrinkCase({ manifest, request }, checkerOf);
}

/** JSON that keeps the sign of a zero. */
export function caseToText(value: Case): string {
  const mark = "negative zero \u0000";
  const text = JSON.stringify(value, (_, member) => (Object.is(member, -0) ? mark : member), 2);
  return `${text.replaceAll(JSON.stringify(mark), "-0")}\n`;
}

/** Writes the case under a name made from its content, and gives the path. */
export function saveCase(value: Case, folder: string): string {
  const text = caseToText(value);
  const file = join(folder, `${createHash("sha256").update(text).digest("hex").slice(0, 12)}.json`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, text);
  return file;
}
