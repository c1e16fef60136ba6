const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U000([\da-f]{5})|\r?\n[ \t]*|(.))/gi;
const CONTROLS: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

/** Reads the backslash escapes that JSON, Python and double-quoted YAML share, and YAML's continued lines. */
export function decodeEscapes(text: string): string {
  return text.replace(ESCAPE, (_, byte?: string, unit?: string, point?: string, other = "") => {
    const code = byte ?? unit ?? point;
    return code === undefined ? (CONTROLS[other] ?? other) : String.fromCodePoint(Number.parseInt(code, 16));
  });
}
