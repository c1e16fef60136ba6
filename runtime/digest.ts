import { createHmac, hash, timingSafeEqual } from "node:crypto";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}

/** `purpose` keeps a signature made for one thing from passing for another. */
export function sign(key: string, purpose: string, text: string): string {
  return createHmac("sha256", key).update(`${purpose}\n${text}`).digest("hex");
}

const SIGNATURE = /^,"mac":"([0-9a-f]{64})"\}$/;
const SIGNATURE_LENGTH = ',"mac":""}'.length + 64;

/** The object as one line of JSON whose last member, `mac`, signs every byte before it. */
export function seal(key: string, purpose: string, value: object): { text: string; mac: string } {
  const body = JSON.stringify(value).slice(0, -1);
  const mac = sign(key, purpose, body);
  return { text: `${body},"mac":"${mac}"}`, mac };
}

/** What `seal` was given, or undefined if the text was changed or sealed with another key. */
export function unseal<T>(key: string, purpose: string, text: string): (T & { mac: string }) | undefined {
  const mac = SIGNATURE.exec(text.slice(-SIGNATURE_LENGTH))?.[1];
  const expected = sign(key, purpose, text.slice(0, -SIGNATURE_LENGTH));
  return mac && timingSafeEqual(Buffer.from(mac), Buffer.from(expected)) ? JSON.parse(text) : undefined;
}
