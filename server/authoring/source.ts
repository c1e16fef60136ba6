import { readFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { decodeUtf8 } from "../../ir/utf8.js";
import { sha256 } from "../../runtime/digest.js";
import { Problem } from "../problem.js";

const BOM = "\ufeff";

/** As an editor holds it: with no byte-order mark, and lines that end in LF. */
export function plainText(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

/** A manifest's file as it is now. */
export class ManifestSource {
  readonly file: string;
  readonly text: string;
  readonly version: string;
  readonly #written: string;

  constructor(file: string | undefined) {
    if (file === undefined) throw new Problem("not_found", "The server was not given its manifest's file.");
    this.file = file;
    this.#written = decodeUtf8(readFileSync(file), file);
    this.text = plainText(this.#written);
    this.version = sha256(this.text);
  }

  /** Throws if the file is no longer the one that an edit began from. */
  at(version: string): this {
    if (version === this.version) return this;
    throw new Problem("conflict", "Someone else has changed the manifest since you opened it, so nothing was saved.");
  }

  /** Whole or not at all, with the mark and the line ends that the file had. */
  write(text: string): void {
    const lines = this.#written.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
    writeFileAtomic.sync(this.file, (this.#written.startsWith(BOM) ? BOM : "") + lines);
  }
}
