import { readFileSync } from "node:fs";
import { generateProgram } from "../../../backends/typescript/program.js";
import { compile } from "../../../compiler/index.js";
import { readFiles } from "../../../compiler/read/includes.js";
import type { Policy } from "../../../ir/policy.js";
import { decodeUtf8 } from "../../../ir/utf8.js";
import { sha256 } from "../../../runtime/digest.js";
import { type Compiled, isCurrent } from "./policy.js";

/** The program holds the guards. What is left is all that a session reads, and is far quicker to parse. */
function withoutGuards(policy: Policy): Policy {
  const tools = policy.tools.map((tool) => ({ ...tool, guards: [] }));
  const rest: Policy = { ...policy, entry: [], invariants: [], definitions: [], tools };
  const needed = new Set<string>();
  const noteDefinitions = (value: unknown): void =>
    void JSON.stringify(value, (_, node) => {
      if (node?.op === "definition") needed.add(node.name);
      return node;
    });
  noteDefinitions(rest);
  for (const { name, value } of policy.definitions.toReversed()) if (needed.has(name)) noteDefinitions(value);
  return { ...rest, definitions: policy.definitions.filter(({ name }) => needed.has(name)) };
}

export function compileForHook(file: string): Compiled {
  const text = decodeUtf8(readFileSync(file), file);
  const { files } = readFiles({ name: file, text }, () => {});
  const policy = compile(text, { file });
  const sources = files.map(({ file }) => ({ path: file.name, digest: sha256(file.text) }));
  if (!sources.every(isCurrent)) throw new Error(`${file} changed while it was being compiled`);
  const program = `(function (library) {"use strict";\n${generateProgram(policy).code.text}\nreturn decide;})`;
  return { sources, policy: withoutGuards(policy), program: Buffer.from(program) };
}
