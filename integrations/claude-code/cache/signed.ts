import { createHmac, timingSafeEqual } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, makePrivateFolder, PRIVATE_FILE } from "../../../runtime/files/disk.js";

const SIGNATURE_BYTES = 32;

/** Files that hold code, so one that is torn, or was not written with the audit key, counts as absent. */
export class SignedCache {
  constructor(
    private readonly folder: string,
    private readonly key: string,
  ) {}

  /** `origin` is what the content was made from. Under another origin it is absent too. */
  read(name: string, origin: string): Buffer | undefined {
    const file = ifPresent(() => readFileSync(join(this.folder, name)));
    if (!file || file.length < SIGNATURE_BYTES) return undefined;
    const content = file.subarray(SIGNATURE_BYTES);
    return timingSafeEqual(file.subarray(0, SIGNATURE_BYTES), this.sign(origin, content)) ? content : undefined;
  }

  write(name: string, origin: string, content: Buffer): void {
    makePrivateFolder(this.folder);
    const draft = join(this.folder, `${name}.${process.pid}`);
    writeFileSync(draft, Buffer.concat([this.sign(origin, content), content]), { mode: PRIVATE_FILE });
    renameSync(draft, join(this.folder, name));
  }

  private sign(origin: string, content: Buffer): Buffer {
    return createHmac("sha256", this.key).update(`hook cache\n${origin}\n`).update(content).digest();
  }
}
