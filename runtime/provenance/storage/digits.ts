import { type Fingerprint, HALF } from "./fingerprint.js";

// Numbers as fixed-width text, six bits a character: a string is the one compact value that every store can hold.

const ZERO = 48;

export const NUMBER_WIDTH = 4;
export const FINGERPRINT_WIDTH = 8;

export function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

/** For a whole number below 2^24. Its four characters are written as one word. */
export function writeNumber(bytes: DataView, start: number, value: number): void {
  const spread = ((value & 0xfc0000) << 6) | ((value & 0x3f000) << 4) | ((value & 0xfc0) << 2) | (value & 0x3f);
  bytes.setInt32(start, spread + ZERO * 0x01010101);
}

export function writeFingerprint(bytes: DataView, start: number, print: Fingerprint): void {
  writeNumber(bytes, start, print / HALF);
  writeNumber(bytes, start + NUMBER_WIDTH, print);
}

export function fingerprintToDigits(print: Fingerprint): string {
  const high = Math.floor(print / HALF);
  const low = print - high * HALF;
  // biome-ignore format: one row a half
  return String.fromCharCode(
    digit(high, 18), digit(high, 12), digit(high, 6), digit(high, 0),
    digit(low, 18), digit(low, 12), digit(low, 6), digit(low, 0),
  );
}

export function fingerprintsToDigits(prints: readonly Fingerprint[]): string {
  const bytes = Buffer.allocUnsafe(prints.length * FINGERPRINT_WIDTH);
  const view = viewOf(bytes);
  for (let index = 0; index < prints.length; index++)
    writeFingerprint(view, index * FINGERPRINT_WIDTH, prints[index] as Fingerprint);
  return bytes.toString("latin1");
}

export function digitsToNumber(digits: string, start: number): number {
  let value = 0;
  for (let index = start; index < start + NUMBER_WIDTH; index++) value = value * 64 + digits.charCodeAt(index) - ZERO;
  return value;
}

export function digitsToFingerprint(digits: string, start: number): Fingerprint {
  return digitsToNumber(digits, start) * HALF + digitsToNumber(digits, start + NUMBER_WIDTH);
}

function digit(value: number, shift: number): number {
  return ZERO + ((value >> shift) & 63);
}
