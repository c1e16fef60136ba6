import { yaml } from "../libraries.js";

export function looksLikeYaml(text: string): boolean {
  return /^\s*(?:---|- |-\r?\n|[^\n:]+:(?:\s|$))/.test(text);
}

/** Undefined for what is not one sound YAML document, or gives a key twice. */
export function parseYaml(text: string): unknown {
  const { isScalar, parseDocument, visit } = yaml();
  try {
    // The library's own test for repeated keys is quadratic.
    const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false, logLevel: "error" });
    let isSound = document.errors.length === 0;
    visit(document, {
      Map(_, { items }): void {
        const keys = new Set(items.map(({ key }) => (isScalar(key) ? String(key.value) : key)));
        if (keys.size < items.length) isSound = false;
      },
      // `007`, `1e3` and a twenty-digit account number are ids, which must not turn into other numbers.
      Scalar(_, node): void {
        if (typeof node.value === "number" && !/^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/.test(node.source ?? "")) {
          node.value = node.source;
        }
      },
    });
    return isSound ? document.toJS() : undefined;
  } catch {
    return undefined;
  }
}
