import { type Dict, isDict, member } from "../../ir/data.js";
import { visibleJson } from "../../programs/code.js";
import type { Check } from "../../runtime/index.js";
import type { McpCaller, McpMessage } from "./caller.js";

const MOST_SHOWN = 2000;

/** A bare `elicitation: {}` means forms. */
export function canBeAsked({ capabilities }: McpCaller): boolean {
  const modes = member(capabilities, "elicitation");
  return isDict(modes) && (modes.form !== undefined || modes.url === undefined);
}

/** On one line and with nothing invisible, so that an argument cannot pose as the rest of the question. */
function shown(value: unknown): string {
  const text = visibleJson(value);
  const hidden = text.length - MOST_SHOWN;
  return hidden > 0 ? `${text.slice(0, MOST_SHOWN).toWellFormed()}… (${hidden} more characters are not shown)` : text;
}

export function approvalQuestion(tool: string, args: Dict, { message }: Check): McpMessage {
  const lines = Object.entries(args).map(([name, value]) => `  ${shown(name)}: ${shown(value)}`);
  return {
    method: "elicitation/create",
    params: {
      mode: "form",
      message: [message, `Allow this call of ${shown(tool)}?`, ...lines].join("\n"),
      requestedSchema: { type: "object", properties: {} },
    },
  };
}
