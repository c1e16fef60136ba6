import { BOUNDS } from "../../compiler/dialects/gateway-bounds.js";
import { isDict } from "../../ir/data.js";
import { guessClass } from "../draft/names.js";
import { entryEdits } from "./conditions.js";
import { type ManifestEdit, type Miss, wordsOf } from "./edit.js";

// What upstream's allow-lists can say in their own terms. Anything else needs a migration first.

export function* editGateway(miss: Miss): Generator<ManifestEdit> {
  const { version, decision, request, args } = miss;
  const { source } = version;
  const wordsFor = (param: string): string[] => wordsOf({ ...miss, args: { [param]: args[param] } });
  if (decision.reason === "UNKNOWN_TOOL") {
    const bounds = Object.entries(BOUNDS).filter(([, { param }]) => args[param] !== undefined);
    const constraints = Object.fromEntries(bounds.map(([key, { param }]) => [key, wordsFor(param).slice(-1)]));
    yield {
      summary: `Add the tool ${request.tool}`,
      text: source.append(["capabilities"], { tool: request.tool, constraints }),
    };
  }
  for (const [index, capability] of ((source.at(["capabilities"]) ?? []) as unknown[]).entries()) {
    if (!isDict(capability) || capability.tool !== request.tool) continue;
    for (const [key, { param }] of Object.entries(BOUNDS)) {
      const path = ["capabilities", index, "constraints", key];
      const list = source.at(path);
      if (Array.isArray(list)) yield* entryEdits(version, path, list, wordsFor(param), `the ${key} of ${request.tool}`);
    }
  }
}

export function* editLists({ version, decision, request: { tool } }: Miss): Generator<ManifestEdit> {
  if (decision.reason !== "UNKNOWN_TOOL") return;
  const list = guessClass(tool) === "read_only" ? "read_only" : "external_side_effect";
  yield { summary: `Add the tool ${tool} to ${list}`, text: version.source.append([list], tool) };
}
