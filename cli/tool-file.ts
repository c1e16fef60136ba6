import { dirname, join } from "node:path";
import { type ListedTool, parseData, toToolList } from "../toolchain/init/tool-list.js";
import { printable } from "../toolchain/table.js";
import { readText } from "./manifest.js";
import { warn } from "./print.js";

function namingFile<Value>(file: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new Error(`cannot read the tools in ${file}: ${printable((error as Error).message.split("\n")[0] ?? "")}`);
  }
}

export function readData(file: string): unknown {
  const text = readText(file);
  return namingFile(file, () => parseData(text, file));
}

/** The tools that a file lists. It starts nothing. */
export function readTools(file: string, data: unknown = readData(file)): ListedTool[] {
  const readBeside = (path: string): unknown => {
    if (path.startsWith("..") || !/\.(?:json|ya?ml)$/i.test(path)) throw new Error("it is no schema in this folder");
    return readData(join(dirname(file), path));
  };
  const warnings = new Set<string>();
  const tools = namingFile(file, () => toToolList(data, (message) => warnings.add(message), readBeside));
  for (const message of warnings) warn(message);
  return tools;
}
