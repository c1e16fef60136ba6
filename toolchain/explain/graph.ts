import type { Action } from "../../ir/action.js";
import type { Policy } from "../../ir/policy.js";
import { leavesOf } from "../../runtime/provenance/arguments.js";
import { partsOf, readableTexts, textsIn } from "../../runtime/provenance/output/parts.js";
import { memoryToWrite } from "../../runtime/provenance/storage/memory.js";
import { linksIn } from "../../runtime/provenance/text/links.js";
import { passagesOf } from "../../runtime/provenance/text/words.js";
import { noteUntrusted, originOf } from "../../runtime/provenance/untrusted.js";
import { BufferedTransaction } from "../../runtime/stores/buffered.js";
import type { Episode } from "../inputs/index.js";
import type { PlayedStep } from "../simulate.js";
import { clip } from "../wording.js";

const MAX_LABEL = 60;

const STYLES = [
  "classDef trusted fill:#dcfce7,stroke:#15803d,color:#111",
  "classDef neutral fill:#f1f5f9,stroke:#64748b,color:#111",
  "classDef untrusted fill:#fef3c7,stroke:#b45309,color:#111",
  "classDef stopped fill:#fee2e2,stroke:#b91c1c,color:#111",
];

/** All but letters, digits and a few marks, and those where they would begin a list, a link or a `direction`. */
const MEANINGFUL = /[^\p{L}\p{N} .,/_-]|(?<![\p{L}\p{N}])[_-]|(?<=^ *\d+|www)\.|(?<=^|direction) /giu;

/** Quoted, and with entities, so that no text is taken for Mermaid, Markdown or HTML. */
function label(...lines: unknown[]): string {
  const escaped = lines.map((line) => {
    const short = clip(String(line) || " ", MAX_LABEL);
    const visible = short.toWellFormed().replace(/[\p{C}\p{Zl}\p{Zp}]/gu, " ");
    return visible.replace(MEANINGFUL, (mark) => `#${mark.codePointAt(0)};`);
  });
  return `"${escaped.join("<br>")}"`;
}

function stepNode({ decision, ran, step: { number: step, tool } }: PlayedStep, action: Action | undefined): string {
  const title = `step ${step}, ${typeof tool === "string" ? tool : "no tool"}`;
  if (!action || !ran) {
    return `step${step}[${label(title, `${decision.verdict}, ${decision.rule ?? decision.reason}`)}]:::stopped`;
  }
  const { trust, channel } = action.output;
  return `step${step}[${label(title, trust === "untrusted" ? `untrusted, ${channel}` : trust)}]:::${trust}`;
}

/**
 * The episode as a Mermaid flowchart. A solid arrow leads to a call from where one of its values first stood, and a
 * dotted one to a call that taint stopped from where each channel was first read.
 */
export function provenanceGraph(policy: Policy, episode: Episode, outcomes: readonly PlayedStep[]): string {
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  // Every source goes into the index that a session keeps of untrusted outputs, under the name of its node.
  const memory = memoryToWrite(new BufferedTransaction(() => undefined).space("scratch"));
  const note = (node: string, texts: readonly string[]): void =>
    noteUntrusted(memory, passagesOf(memory.seed, texts), { tool: node, channel: "", step: 0 });
  const lines = new Set<string>();
  const tainters = new Map<string, string>();

  if (episode.prompt) {
    lines.add(`user([${label("user", episode.prompt)}]):::trusted`);
    note("user", [episode.prompt]);
  }
  if (episode.context) {
    lines.add(`context([${label("context")}]):::trusted`);
    note("context", textsIn(episode.context, false));
  }
  for (const outcome of outcomes) {
    const { step, decision, ran, request } = outcome;
    for (const [index, words] of (step.heard ?? []).entries()) {
      const number = step.number - (step.heard?.length ?? 0) + index;
      lines.add(`step${number}([${label(`step ${number}, user`, words)}]):::trusted`);
      note(`step${number}`, [words]);
    }
    const [node, action] = [`step${step.number}`, actions.get(decision.action ?? "")];
    lines.add(stepNode(outcome, action));
    if (!action) continue;
    const call = { action, scope: { request, definitions: new Map() }, tainted: false, step: step.number };
    for (const { path, value, isKey } of leavesOf(call)) {
      if (isKey || typeof value === "boolean") continue;
      for (const text of [String(value), ...linksIn(String(value))]) {
        const origin = originOf(memory, text);
        if (origin) lines.add(`${origin.tool} -->|${label(path)}| ${node}`);
      }
    }
    if (decision.reason === "TAINT_CONTAINMENT_VIOLATION" || decision.reason === "UNVOUCHED_ARGUMENT") {
      for (const source of tainters.values()) lines.add(`${source} -.->|taint| ${node}`);
    }
    if (!ran) continue;
    note(node, readableTexts(partsOf(step.output)));
    const { trust, channel } = action.output;
    if (trust === "untrusted" && !tainters.has(channel)) tainters.set(channel, node);
  }
  return ["flowchart TD", ...[...lines, ...STYLES].map((line) => `  ${line}`)].join("\n");
}
