import { isUtf8 } from "node:buffer";
import { unescape as decodePercents } from "node:querystring";
import { domainToUnicode } from "node:url";
import { decodeHTML } from "entities/decode";
import { decodeEscapes } from "./escapes.js";

// What a tool might make of a text that it is given.

const MOST_LAYERS = 3;

function bytesToText(written: string, encoding: "base64" | "hex"): string {
  const bytes = Buffer.from(written, encoding);
  const text = isUtf8(bytes) ? bytes.toString() : "";
  return /^[\P{C}\s]+$/u.test(text) ? ` ${text} ` : written;
}

/** Hex may be written in groups, which the words around it can join: so it is read from either digit of a byte. */
function hexToText(written: string): string {
  const digits = written.replace(/0x|[^\da-f]/gi, "");
  const readings = [digits, digits.slice(1)].map((part) => Buffer.from(part, "hex").toString());
  const stretches = readings.flatMap((text) => text.match(/[^\p{C}\ufffd]{6,}/gu) ?? []);
  return stretches.length > 0 ? ` ${stretches.join(" ")} ` : written;
}

const DECODERS: readonly (readonly [sign: RegExp, decode: (text: string) => string])[] = [
  [/%[\da-f]{2}/i, decodePercents],
  [/&[#a-z]/i, (text) => decodeHTML(text)],
  [/\\/, decodeEscapes],
  // Quoted-printable.
  [/=[\dA-F\r\n]/, (text) => decodePercents(text.replace(/=\r?\n/g, "").replace(/=(?=[\dA-F]{2})/g, "%"))],
  [/xn--/i, (text) => text.replace(/xn--[a-z\d-]+/gi, (label) => domainToUnicode(label) || label)],
  [/[\da-f]{8}/i, (text) => text.replace(/\b(?:0x)?([\da-f]{8,})\b/gi, (_, digits) => bytesToText(digits, "hex"))],
  [/[\da-f][\s:,-]+[\da-f]/i, (text) => text.replace(/\b[\da-f][\da-fx\s:,-]{11,}/gi, hexToText)],
  [
    /\w[A-Z\d=]/,
    (text) => text.replace(/[\w+/-]{6,}={0,2}/g, (run) => (/.[A-Z\d=]/.test(run) ? bytesToText(run, "base64") : run)),
  ],
];

/** Each line that holds an encoding, as it reads with one layer after another taken off. */
export function decodingsOf(text: string): string[] {
  const found = new Set<string>();
  let layer = DECODERS.some(([sign]) => sign.test(text)) ? text.split(/(?<!(?:=|[\da-f]{2})\r?)\n/) : [];
  for (let depth = 0; depth < MOST_LAYERS; depth++) {
    const decoded = layer.flatMap((line) =>
      DECODERS.map(([sign, decode]) => (sign.test(line) ? decode(line) : line)).filter((one) => one !== line),
    );
    layer = decoded.filter((line) => !found.has(line) && found.add(line));
  }
  return [...found];
}
