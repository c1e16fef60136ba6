// Compiled by types.test.ts, and never run.
import { generateText, type LanguageModel, tool } from "ai";
import { z } from "zod";
import { type GuardToolsOptions, guardTools } from "../../ai.js";

export async function total(model: LanguageModel, options: GuardToolsOptions): Promise<number | undefined> {
  const add = tool({ inputSchema: z.object({ a: z.number() }), execute: async ({ a }) => ({ sum: a + 1 }) });
  const guarded = guardTools({ add }, options);
  const [result] = (await generateText({ model, prompt: "Add.", ...guarded })).staticToolResults;
  // @ts-expect-error The tool has no such input.
  result?.input.b;
  // @ts-expect-error There is no such tool.
  guarded.tools.subtract;
  return result?.output.sum;
}
