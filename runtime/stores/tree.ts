import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { sha256 } from "../digest.js";
import { ifPresent, replaceFile, withFile, writeAt } from "../files/disk.js";
import type { Json } from "../state.js";
import type { Changes } from "./buffered.js";

// One space in one file: a header, then the nodes of a hash trie as JSON Lines. Nodes are only ever appended, and a
// change counts once the header points to its new root. Each pointer has a checksum, so damage never reads as absence.

const FORMAT = "ahc-space-1";
const HEADER_BYTES = 128;
const LEAF_BYTES = 2048;
const MAX_DEPTH = 16;

type Pointer = readonly [offset: number, length: number, checksum: string];
type KeyValue = [key: string, value: Json];
type Node = { readonly entries: KeyValue[] } | { readonly children: (Pointer | null)[] };
type Change = readonly [key: string, value: Json | undefined];

const checksum = (data: string | Uint8Array): string => sha256(data).slice(0, 12);
const branchOf = (keyHash: string, depth: number): number => Number.parseInt(keyHash[depth] as string, 16);

/** `liveBytes` is the size of the nodes that the root leads to. */
function headerText(root: Pointer | null, liveBytes: number): string {
  const body = JSON.stringify([FORMAT, root, liveBytes]);
  return `${`${checksum(body)} ${body}`.padEnd(HEADER_BYTES - 1)}\n`;
}

class Appender {
  text = "";
  end: number;

  constructor(end: number) {
    this.end = end;
  }

  add(line: string): Pointer {
    const pointer: Pointer = [this.end, Buffer.byteLength(line), checksum(line)];
    this.text += line;
    this.end += pointer[1];
    return pointer;
  }
}

export class Tree {
  readonly #file: string;
  readonly #nodes = new Map<number, Node>();
  #descriptor: number | undefined;
  #root: Pointer | null = null;
  #liveBytes = 0;

  constructor(file: string) {
    this.#file = file;
  }

  open(): void {
    this.#descriptor = ifPresent(() => openSync(this.#file, "r+"));
    if (this.#descriptor === undefined) return;
    const [sum, body = ""] = this.#read(0, HEADER_BYTES).toString().trimEnd().split(" ");
    if (sum !== checksum(body)) throw this.#damage();
    const [format, root, liveBytes] = JSON.parse(body);
    if (format !== FORMAT) throw new Error(`${this.#file} has the format ${format}, and this version reads ${FORMAT}.`);
    this.#root = root;
    this.#liveBytes = liveBytes;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#nodes.clear();
  }

  get(key: string): Json | undefined {
    const keyHash = sha256(key);
    for (let pointer = this.#root, depth = 0; pointer; depth++) {
      const node = this.#node(pointer);
      if ("entries" in node) return node.entries.find((entry) => entry[0] === key)?.[1];
      pointer = node.children[branchOf(keyHash, depth)] ?? null;
    }
    return undefined;
  }

  entries(pointer: Pointer | null = this.#root): KeyValue[] {
    if (!pointer) return [];
    const node = this.#node(pointer);
    return "entries" in node ? node.entries : node.children.flatMap((child) => this.entries(child));
  }

  /** Appends the changed nodes, and gives the header that will make them count. */
  stage(changes: Changes): string {
    if (this.#descriptor === undefined || this.#size() > 4 * this.#liveBytes + 2 ** 18) this.#compact();
    const start = this.#size();
    const appender = new Appender(start);
    const root = this.#change(this.#root, [...changes], 0, appender);
    writeAt(this.#descriptor as number, start, appender.text);
    return headerText(root, this.#liveBytes + appender.end - start);
  }

  #change(pointer: Pointer | null, changes: readonly Change[], depth: number, appender: Appender): Pointer | null {
    const node = pointer ? this.#node(pointer) : { entries: [] };
    this.#liveBytes -= pointer?.[1] ?? 0;
    let pending = changes;
    if ("entries" in node) {
      pending = [...new Map([...node.entries, ...changes])].filter(([, value]) => value !== undefined);
      if (pending.length === 0) return null;
      const line = pending.length > 256 && depth < MAX_DEPTH ? null : `${JSON.stringify({ entries: pending })}\n`;
      if (line && (line.length <= LEAF_BYTES || pending.length === 1 || depth === MAX_DEPTH)) return appender.add(line);
    }
    const groups = Array.from({ length: 16 }, (): Change[] => []);
    for (const change of pending) groups[branchOf(sha256(change[0]), depth)]?.push(change);
    const children = groups.map((group, index) => {
      const child = ("children" in node && node.children[index]) || null;
      return group.length > 0 ? this.#change(child, group, depth + 1, appender) : child;
    });
    return children.some(Boolean) ? appender.add(`${JSON.stringify({ children })}\n`) : null;
  }

  /** Replaces the file by one with the same entries and no dead nodes. */
  #compact(): void {
    const appender = new Appender(HEADER_BYTES);
    const copy = (pointer: Pointer | null): Pointer | null => {
      if (!pointer) return null;
      const line = this.#line(pointer);
      if (line.startsWith('{"entries"')) return appender.add(line);
      return appender.add(`${JSON.stringify({ children: JSON.parse(line).children.map(copy) })}\n`);
    };
    const root = copy(this.#root);
    this.close();
    replaceFile(this.#file, headerText(root, appender.end - HEADER_BYTES) + appender.text);
    this.open();
  }

  #node(pointer: Pointer): Node {
    const node: Node = this.#nodes.get(pointer[0]) ?? JSON.parse(this.#line(pointer));
    this.#nodes.set(pointer[0], node);
    return node;
  }

  #line([offset, length, sum]: Pointer): string {
    const bytes = this.#read(offset, length);
    if (checksum(bytes) !== sum) throw this.#damage();
    return bytes.toString();
  }

  #read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(this.#descriptor as number, bytes, 0, length, offset));
  }

  #size(): number {
    return fstatSync(this.#descriptor as number).size;
  }

  #damage(): Error {
    return new Error(`The state file ${this.#file} is damaged.`);
  }
}

/** One small write within a page, which a kill cannot tear. */
export function writeHeader(file: string, header: string): void {
  withFile(file, "r+", (descriptor) => writeAt(descriptor, 0, header));
}
