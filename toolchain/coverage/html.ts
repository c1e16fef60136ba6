import type { ManifestFile } from "../../compiler/read/includes.js";
import type { CompiledManifest } from "../manifest.js";
import { escapeMarkup as escaped } from "../markup.js";
import { counted } from "../wording.js";
import { type CoverageLine, itemsOf } from "./items.js";
import { type Coverage, percentOf, type Share } from "./report.js";
import { STYLE } from "./style.js";

const TITLES = {
  actions: "Actions",
  rules: "Rules",
  sides: "Sides of conditions",
  budgets: "Budgets",
  profiles: "Profiles",
};
const WORST_FIRST = ["missed", "partial", "unknown", "covered"] as const;
const MAX_LINKS = 200;

function bar(share: number): string {
  return `<span class="bar"><i style="width:${Math.min(100, Math.round(100 * share))}%"></i></span>`;
}

function card(title: string, figure: string, percent: number): string {
  const state = percent === 100 ? "covered" : percent >= 50 ? "partial" : "missed";
  return `<div class="card ${state}">${title}<b>${figure}</b>${bar(percent / 100)}</div>`;
}

function note({ kind, name, state, detail, use }: CoverageLine): string {
  const subject = `${kind === "test" ? "" : `${kind} `}<code>${escaped(name)}</code>`;
  return `<div class="note ${kind} ${state}">${subject}<b>${escaped(detail)}</b>${use === undefined ? "" : bar(use)}</div>`;
}

function highlighted(line: string): string {
  if (line.trimStart().startsWith("#")) return `<span class="comment">${escaped(line)}</span>`;
  const [whole = "", lead = "", key = ""] = /^( *(?:- )?)([\w-]+)(?=:(?: |$))/.exec(line) ?? [];
  return key ? `${lead}<span class="key">${key}</span>${escaped(line.slice(whole.length))}` : escaped(line);
}

/** The last line of what starts at `first`: those after it belong to it while they are indented further. */
function lastLineOf(lines: readonly string[], first: number): number {
  const depth = (line: number): number => lines[line - 1]?.search(/\S/) ?? 0;
  let last = first;
  for (let line = first + 1; line <= lines.length && (depth(line) < 0 || depth(line) > depth(first)); line++) {
    if (depth(line) >= 0) last = line;
  }
  return last;
}

function annotated({ file, label }: ManifestFile, index: number, items: readonly CoverageLine[]): string {
  const lines = file.text
    .replace(/^\uFEFF/, "")
    .trimEnd()
    .split(/\r\n?|\n/);
  const states = new Map<number, number>();
  const notes = new Map<number, string>();
  for (const item of items) {
    if (item.source?.file !== label) continue;
    const last = lastLineOf(lines, item.source.line);
    notes.set(last, (notes.get(last) ?? "") + note(item));
    const rank = WORST_FIRST.indexOf(item.state);
    for (let line = item.source.line; line <= last && item.kind !== "test"; line++)
      states.set(line, Math.min(states.get(line) ?? rank, rank));
  }
  const rows = lines.map((text, at) => {
    const line = at + 1;
    const state = WORST_FIRST[states.get(line) ?? -1] ?? "";
    const cells = `<span class="number">${line}</span><span>${highlighted(text)}</span>`;
    return `<div class="line ${state}" id="f${index}-${line}">${cells}</div>${notes.get(line) ?? ""}`;
  });
  return `<h2>${escaped(label)}</h2>\n<div class="code">\n${rows.join("\n")}\n</div>`;
}

function section(title: string, links: readonly string[]): string {
  const more = links.length > MAX_LINKS ? `<span>and ${links.length - MAX_LINKS} more</span>` : "";
  return links.length === 0
    ? ""
    : `<h2>${title}</h2><div class="links">${links.slice(0, MAX_LINKS).join("")}${more}</div>`;
}

/** A page that needs no script and loads nothing. */
export function coveragePage(coverage: Coverage, manifest: CompiledManifest): string {
  const { policy, percent, summary, steps, episodes, unknownTools, notes } = coverage;
  const [items, files] = [itemsOf(coverage), manifest.files.toReversed()];
  const shares = (Object.entries(summary) as [keyof typeof TITLES, Share][]).filter(([, { total }]) => total > 0);
  const missed = items
    .filter(({ kind, state }) => state === "missed" && kind !== "test")
    .map(({ kind, name, source }) => {
      const anchor = `f${files.findIndex(({ label }) => label === source?.file)}-${source?.line}`;
      return `<a href="#${anchor}">${kind} <code>${escaped(name)}</code></a>`;
    });
  const unknown = unknownTools.map(
    ({ tool, calls }) => `<span><code>${escaped(tool)}</code> ${counted(calls, "call")}</span>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Coverage of ${escaped(policy)}</title>
<style>${STYLE}</style>
<h1>Coverage of ${escaped(policy)}</h1>
<p>${counted(steps, "step")} in ${counted(episodes, "episode")}</p>
<div class="cards">
${card("In all", `${percent}%`, percent)}
${shares.map(([part, share]) => card(TITLES[part], `${share.covered} of ${share.total}`, percentOf(share))).join("\n")}
</div>
${notes.map((text) => `<p>${escaped(text)}</p>`).join("\n")}
${section("Never touched", missed)}
${section("Called, and not in the manifest", unknown)}
${files.map((file, index) => annotated(file, index, items)).join("\n")}
</html>
`;
}
