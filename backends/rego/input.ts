import { type Dict, isDict } from "../../ir/data.js";
import { isOwnKey } from "../typescript/library/values.js";
import { DERIVED_FIELD } from "./native.js";
import { KIND, type ReadExtent, type Readings } from "./reading.js";

export const PAGE_BYTES = 65_536;
/** A longer string is copied faster by the platform than by a loop. */
const SHORT_TEXT = 96;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const encoder = new TextEncoder();

/** Writes a program's input as JSON, straight into its memory, leaving out what it does not read. */
export class InputWriter {
  private bytes: Buffer;
  private position = 0;

  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly start: number,
  ) {
    this.bytes = Buffer.from(memory.buffer);
  }

  /** The whole memory. A view of it is emptied when it grows. */
  view(): Buffer {
    if (this.bytes.length === 0) this.bytes = Buffer.from(this.memory.buffer);
    return this.bytes;
  }

  /** Gives the address after the input. */
  write(request: unknown, facts: Dict | undefined, readings: Readings): number {
    this.view();
    this.position = this.start;
    if (!isDict(request)) this.value(request, KIND);
    else {
      this.members(request, readings.request, readings.args);
      if (facts) this.member(DERIVED_FIELD, facts, readings.facts);
      this.close("}");
    }
    return this.position;
  }

  private value(value: unknown, reading: ReadExtent): void {
    if (typeof value === "string") this.string(reading.text || value === "" ? value : "-");
    else if (value == null) this.ascii("null");
    else if (typeof value === "boolean") this.ascii(value ? "true" : "false");
    else if (typeof value !== "object") this.number(value);
    else if (Array.isArray(value)) this.list(value, reading.items);
    else {
      this.members(value as Dict, reading);
      this.close("}");
    }
  }

  /** What JSON has no word for is, like a number out of range, present and of no kind. */
  private number(value: unknown): void {
    if (Number.isFinite(value)) this.ascii(String(value));
    else this.ascii(value === Number.NEGATIVE_INFINITY ? "-1e999" : "1e999");
  }

  private list(list: readonly unknown[], items: ReadExtent | undefined): void {
    this.ascii(items || list.length === 0 ? "[" : "[null");
    for (let index = 0; items && index < list.length; index++) {
      this.value(list[index], items);
      this.byte(COMMA);
    }
    this.close("]");
  }

  /** Opens a dict. Only the request has `args`. */
  private members(dict: Dict, reading: ReadExtent, args?: ReadExtent): void {
    this.ascii("{");
    for (const name in dict) {
      const member = args && name === "args" ? args : reading.members.get(name);
      // Guards read only own members, but the request gate sees inherited ones too.
      if (!isOwnKey(dict, name) && !(args && (!member || name === "tool"))) continue;
      if (member) this.member(name, dict[name], member);
      else if (reading.values) {
        const key = name.isWellFormed() ? name : unusedName(`${name.toWellFormed()}'`, dict, reading);
        this.member(key, dict[name], reading.values);
      } else if (reading.others) {
        // A name must not pass for another: that of the derived facts, or the one that mending a surrogate gives.
        const safe = name !== DERIVED_FIELD && name.isWellFormed();
        this.member(safe ? name : unusedName(JSON.stringify(name), dict, reading), dict[name], KIND);
      }
    }
  }

  private member(name: string, value: unknown, reading: ReadExtent): void {
    this.string(name);
    this.byte(COLON);
    this.value(value, reading);
    this.byte(COMMA);
  }

  /** Ends a list or dict, over the comma after its last entry. */
  private close(bracket: string): void {
    if (this.bytes[this.position - 1] === COMMA) this.position--;
    this.ascii(bracket);
  }

  private byte(code: number): void {
    this.reserve(1)[this.position++] = code;
  }

  private ascii(text: string): void {
    const bytes = this.reserve(text.length);
    for (let index = 0; index < text.length; index++) bytes[this.position++] = text.charCodeAt(index);
  }

  private string(text: string): void {
    if (text.length <= SHORT_TEXT && this.plainString(text)) return;
    // OPA throws on a lone surrogate, which reads as U+FFFD everywhere.
    const json = JSON.stringify(text.toWellFormed());
    const bytes = this.reserve(json.length * 3);
    this.position += encoder.encodeInto(json, bytes.subarray(this.position)).written;
  }

  /** Writes a string unless it needs an escape or more than a byte for a character. */
  private plainString(text: string): boolean {
    const bytes = this.reserve(text.length + 2);
    let position = this.position;
    bytes[position++] = QUOTE;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return false;
      bytes[position++] = code;
    }
    bytes[position++] = QUOTE;
    this.position = position;
    return true;
  }

  private reserve(length: number): Uint8Array {
    const lacking = this.position + length - this.bytes.length;
    if (lacking <= 0) return this.bytes;
    this.memory.grow(Math.ceil(lacking / PAGE_BYTES));
    return this.view();
  }
}

function unusedName(name: string, dict: Dict, reading: ReadExtent): string {
  let unused = name;
  while (reading.members.has(unused) || Object.hasOwn(dict, unused)) unused += "'";
  return unused;
}
