import type { Policy } from "../../../ir/policy.js";
import { sha256 } from "../../../runtime/digest.js";
import { readIfPresent } from "../../../runtime/files/disk.js";
import type { SignedCache } from "./signed.js";

/** A digest of this build of ahc, which the bundler fills in. */
declare const AHC_BUILD: string;

interface SourceDigest {
  readonly path: string;
  readonly digest: string;
}

export interface Compiled {
  /** The manifest, its includes and its packs. */
  readonly sources: readonly SourceDigest[];
  readonly policy: Policy;
  /** JavaScript for a function that takes the TypeScript backend's `library` and gives `decide`. */
  readonly program: Buffer;
}

export function isCurrent({ path, digest }: SourceDigest): boolean {
  const text = readIfPresent(path);
  return text !== undefined && sha256(text) === digest;
}

/** Compiles only if ahc, or the content of a file that went into the policy, has changed. */
export async function cachedPolicy(
  file: string,
  cache: SignedCache,
  compile: (file: string) => Promise<Compiled>,
): Promise<Compiled> {
  const name = `policy-${sha256(file).slice(0, 16)}`;
  const origin = JSON.stringify([AHC_BUILD, file]);
  const cached = cache.read(name, origin);
  if (cached) {
    const lineEnd = cached.indexOf("\n");
    const known: Compiled = {
      ...JSON.parse(cached.toString("utf8", 0, lineEnd)),
      program: cached.subarray(lineEnd + 1),
    };
    if (known.sources.every(isCurrent)) return known;
  }
  const compiled = await compile(file);
  const { program, ...data } = compiled;
  cache.write(name, origin, Buffer.concat([Buffer.from(`${JSON.stringify(data)}\n`), program]));
  return compiled;
}
