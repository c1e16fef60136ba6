import { checkWeights, type Weights } from "../runtime/routing/weights.js";
import { readText } from "./manifest.js";

export function readWeights(file: string): Weights {
  const text = readText(file);
  try {
    return checkWeights(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch (error) {
    throw new Error(`${file}: ${(error as Error).message}`);
  }
}
