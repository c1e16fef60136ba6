import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { ENGINE_NAMES } from "../../backends/names.js";
import { checkManifest, compile } from "../../compiler/index.js";

export const manifestOf = (sections) => JSON.stringify({ version: "2.0", ...sections }, null, 1);

/** Decides on every engine, and insists that they agree. */
export async function deciderOf(sections) {
  const policy = compile(manifestOf(sections));
  expect(JSON.parse(JSON.stringify(policy))).toStrictEqual(policy);
  const engines = await Promise.all(ENGINE_NAMES.map((name) => loadEngine(policy, name)));
  return (request) => {
    const decisions = engines.map((engine) => engine.decide(request));
    for (const [index, decision] of decisions.entries())
      expect(decision, ENGINE_NAMES[index]).toEqual(decisions.at(-1));
    return decisions[0];
  };
}

/** Decides by one of the rules at a time. They share a policy, each on its own copy of the action, to be built once. */
export function deciderOfEach(action, rules, sections = {}) {
  const tools = rules.map((_, index) => `t${index}`);
  let decider: ReturnType<typeof deciderOf> | undefined;
  return async (rule, request) => {
    decider ??= deciderOf({
      ...sections,
      actions: Object.fromEntries(tools.map((tool) => [tool, action])),
      rules: rules.map((each, index) => ({ id: tools[index], actions: tools[index], verdict: "ask", ...each })),
    });
    return (await decider)({ ...request, tool: tools[rules.findIndex((each) => isDeepStrictEqual(each, rule))] });
  };
}

/** Each diagnostic with the text that it underlines. */
export function findings(text) {
  return checkManifest(text).diagnostics.map(({ severity, message, hint, span }) => ({
    severity,
    message,
    hint,
    at: span.file.text.slice(span.start, span.end),
  }));
}
