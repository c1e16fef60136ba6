import { isDict, isNumber } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import type { Path } from "../document/manifest.js";
import type { ConstantTable } from "../document/rules.js";
import type { DeclarationReader } from "./declarations.js";
import type { Reporter } from "./reporter.js";

export interface Let {
  readonly parameters: readonly string[] | null;
  /** A string is an expression. Null stands for a value that was reported as broken. */
  readonly value: ConstantTable[string] | null;
  readonly path: Path;
}

const KEY = /^([A-Za-z_]\w*)(?:\(\s*([A-Za-z_]\w*(?:\s*,\s*[A-Za-z_]\w*)*)\s*\))?$/;

export function checkLets({ manifest, report }: DeclarationReader, reserved: readonly string[]): Map<string, Let> {
  const lets = new Map<string, Let>();
  for (const [key, written] of Object.entries(manifest.document.let ?? {})) {
    const path = ["let", key];
    const [, name, parameters] = KEY.exec(key) ?? [];
    if (!name)
      report.error(path, `${quote(key)} cannot be used in a condition`, {
        part: "key",
        hint: "use letters, digits and underscores, as in max_refund or isInternal(address)",
      });
    else if (lets.has(name) || [...reserved, "true", "false", "in"].includes(name))
      report.error(path, `the name ${quote(name)} is taken`, { part: "key" });
    else {
      const value = typeof written === "string" ? written : checkConstant(written, path, report);
      lets.set(name, { parameters: parameters?.split(/\s*,\s*/) ?? null, value, path });
    }
  }
  return lets;
}

function checkConstant(written: ConstantTable[string], path: Path, report: Reporter): Let["value"] {
  if (isDict(written)) {
    const rows = Object.entries(written).map(([key, row]) => [
      key.toWellFormed(),
      checkConstant(row, [...path, key], report),
    ]);
    return rows.some(([, row]) => row === null) ? null : Object.fromEntries(rows);
  }
  const items = [written].flat();
  const odd = items.findIndex(
    (item) => typeof item !== typeof items[0] || (typeof item === "number" && !isNumber(item)),
  );
  if (odd >= 0) {
    const isTooLarge = typeof items[odd] === typeof items[0];
    const message = isTooLarge ? "the number is beyond ±2^53" : `expected a ${typeof items[0]} like the first item`;
    report.error(Array.isArray(written) ? [...path, odd] : path, message);
    return null;
  }
  const clean = items.map((item) => (typeof item === "string" ? item.toWellFormed() : item === 0 ? 0 : item));
  return Array.isArray(written) ? clean : (clean[0] ?? null);
}
