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

/** Hex with anything between its digits, and base64 that is cut into words or wrapped in lines. */
const GROUPED = [
  { encoding: "hex", unit: 2, run: /\b[\da-f][\da-fx\W_]{11,}/gi, filler: /0x|[^\da-f]/gi },
  {
    encoding: "base64",
    unit: 4,
    run: /(?<![\w+/-])(?:(?=[\w+/-]+?[A-Z])[\w+/-]{4,}\s+)+[\w+/-]+/g,
    filler: /\s/g,
  },
] as const;

/** The words around a run can join it, so it is read from each digit of a unit, and what is legible is kept. */
function decodeGroups(text: string): string[] {
  return GROUPED.flatMap(({ encoding, unit, run, filler }) =>
    (text.match(run) ?? []).flatMap((written) => {
      const digits = written.replace(filler, "");
      const readings = Array.from({ length: unit }, (_, start) => Buffer.from(digits.slice(start), encoding));
      return readings.flatMap((bytes) => bytes.toString().match(/[^\p{C}\ufffd]{6,}/gu) ?? []);
    }),
  );
}

const DECODERS: readonly (readonly [sign: RegExp, decode: (text: string) => string])[] = [
  [/%[\da-f]{2}/i, decodePercents],
  [/&[#a-z]/i, (text) => decodeHTML(text)],
  [/\\/, decodeEscapes],
  // Quoted-printable.
  [/=[\dA-F\r\n]/, (text) => decodePercents(text.replace(/=\r?\n/g, "").replace(/=(?=[\dA-F]{2})/g, "%"))],
  [/xn--/i, (text) => text.replace(/xn--[a-z\d-]+/gi, (label) => domainToUnicode(label) || label)],
  [/[\da-f]{8}/i, (text) => text.replace(/\b(?:0x)?([\da-f]{8,})\b/gi, (_, digits) => bytesToText(digits, "hex"))],
  [
    /\w[A-Z\d=]/,
    (text) => text.replace(/[\w+/-]{6,}={0,2}/g, (run) => (/.[A-Z\d=]/.test(run) ? bytesToText(run, "base64") : run)),
  ],
];

/** Each line that holds an encoding, with one layer taken off. */
function decodeLines(text: string): string[] {
  const decoders = DECODERS.filter(([sign]) => sign.test(text));
  const lines = decoders.length > 0 ? text.split(/(?<!=\r?)\n/) : [];
  return lines.flatMap((line) =>
    decoders.map(([sign, decode]) => (sign.test(line) ? decode(line) : line)).filter((one) => one !== line),
  );
}

/** What the text's encodings read as, with one layer after another taken off. */
export function decodingsOf(text: string): string[] {
  const found = new Set<string>();
  let layer = [text];
  for (let depth = 0; depth < MOST_LAYERS; depth++) {
    const decoded = layer.flatMap((one) => decodeLines(one).concat(decodeGroups(one)));
    layer = decoded.filter((line) => !found.has(line) && found.add(line));
  }
  return [...found];
}
