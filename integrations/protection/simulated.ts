import { resolve } from "node:path";
import { packageFolder } from "../../compiler/package-folder.js";
import { isSelfProtection, type ManifestFile } from "../../compiler/read/includes.js";
import { type Dict, isDict } from "../../ir/data.js";
import type { Policy } from "../../ir/policy.js";
import type { ToolCall } from "../../runtime/call.js";
import { LocalFolders } from "../local/paths.js";
import { defaultHookState } from "../local/places.js";
import { protectionFacts } from "./index.js";

type Compiled = { readonly files: readonly ManifestFile[]; readonly policy: Policy };
type Calls = { readonly context?: Dict; readonly steps: readonly ToolCall[] };

/**
 * The context with what the hook would add for the call, if the manifest includes the
 * self-protection pack. The state is taken to lie where `ahc init` puts it.
 */
export function withHookFacts({ files, policy }: Compiled, { tool, args }: ToolCall, context: Dict = {}): Dict {
  if (!files.some(isSelfProtection) || "ahc" in context) return context;
  const [cwd, home] = [context.cwd, context.home].map((folder) => (typeof folder === "string" ? folder : undefined));
  const manifests = files.map((each) => resolve(each.file.name));
  const where = { manifests, state: defaultHookState(), program: packageFolder(), env: process.env };
  const host = { name: "hook", policy, ...where } as const;
  return {
    ...context,
    ahc: protectionFacts(host, { tool, args: isDict(args) ? args : {} }, new LocalFolders(cwd, home)),
  };
}

export function scenarioWithHookFacts<Scenario extends Calls>(manifest: Compiled, scenario: Scenario): Scenario {
  if (!manifest.files.some(isSelfProtection)) return scenario;
  const steps = scenario.steps.map((step) => {
    const { ahc } = withHookFacts(manifest, step, { ...scenario.context, ...step.context });
    return { ...step, context: { ...step.context, ahc } };
  });
  return { ...scenario, steps };
}
