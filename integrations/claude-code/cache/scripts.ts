import { Script } from "node:vm";
import { sha256 } from "../../../runtime/digest.js";
import type { SignedCache } from "./signed.js";

/** Runs scripts from V8's code cache. Compiling them afresh would take most of a hook's time. */
export class Scripts {
  private readonly uncached: { readonly name: string; readonly origin: string; readonly script: Script }[] = [];

  /** V8 keeps only the functions that have run, so each kind of `work` has a cache of its own. */
  constructor(
    private readonly cache: SignedCache,
    private readonly work: string,
  ) {}

  run(filename: string, source: Buffer): unknown {
    const name = `${filename}.${this.work}`;
    // V8 itself compares nothing of the source but its length.
    const origin = `${process.version} ${process.arch} ${sha256(source)}`;
    const cachedData = this.cache.read(name, origin);
    const script = new Script(source.toString(), { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) this.uncached.push({ name, origin, script });
    return script.runInThisContext();
  }

  /** To be called once the work is done. */
  save(): void {
    for (const { name, origin, script } of this.uncached) this.cache.write(name, origin, script.createCachedData());
  }
}
