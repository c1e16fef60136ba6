import { writeFileSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import { coveragePage } from "../../toolchain/coverage/html.js";
import { coverage as measureCoverage } from "../../toolchain/coverage/index.js";
import { itemsOf } from "../../toolchain/coverage/items.js";
import type { Coverage } from "../../toolchain/coverage/report.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { episodesIn, reportBadEpisode } from "../episodes.js";
import { FindingError } from "../failure.js";
import { type HistoryOptions, withHistoryOptions } from "../history.js";
import { readForReplay } from "../manifest.js";
import { APPROVE, BACKEND } from "../options.js";

const OPTIONS = [
  option("--min <percent>", "fail if less is covered", parsePercent),
  option("--html <file>", "also write the annotated manifest as a page"),
  BACKEND,
  APPROVE,
  option("--json", "print the report as JSON"),
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

const MARKS = { covered: "+", partial: "~", missed: "-", unknown: "?" };

function parsePercent(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  // Taken as a percentage, a share such as 0.8 would pass nearly anything.
  if (!(percent === 0 || (percent >= 1 && percent <= 100)))
    throw new InvalidArgumentError("It is a percentage from 1 to 100, such as 80.");
  return percent;
}

function renderCoverage(coverage: Coverage): string {
  const { percent, summary, steps, episodes, unknownTools, notes } = coverage;
  const items = itemsOf(coverage);
  const tables = (["action", "rule", "budget", "profile"] as const).flatMap((part) => {
    // A test that came out both ways needs no line.
    const own = items.filter(
      ({ kind, state }) => kind === part || (part === "rule" && kind === "test" && state !== "covered"),
    );
    const rows = own.map(({ kind, name, source, state, detail }) =>
      kind === "test"
        ? ["", "", `  ${detail}: ${name}`]
        : [`${MARKS[state]} ${name}`, source && `${source.file}:${source.line}`, detail],
    );
    return rows.length > 0 ? renderTable([[`  ${part}`, "where", "use"], ...rows]) : [];
  });
  const unknown = unknownTools.map(({ tool, calls }) => `${tool} (${calls})`).join(", ");
  const shares = Object.entries(summary).flatMap(([part, { covered, total }]) =>
    total > 0 ? `${covered} of ${total} ${part}` : [],
  );
  const closing = [
    ...(unknown ? [`Called, and not in the manifest: ${unknown}.`] : []),
    ...notes,
    `${counted(steps, "step")} in ${counted(episodes, "episode")} covered ${percent}%: ${shares.join(", ")}.`,
  ];
  return [...tables, closing.map(printable).join("\n")].join("\n\n");
}

async function run(path: string, files: string[], options: Options): Promise<void> {
  const { backend, approve, min, html, json } = options;
  const manifest = await readForReplay(path, options);
  const coverage = await measureCoverage(manifest, episodesIn(files, options), {
    backend,
    approve,
    onError: reportBadEpisode,
  });
  console.log(json ? JSON.stringify(coverage) : renderCoverage(coverage));
  if (html) writeFileSync(html, coveragePage(coverage, manifest));
  if (min !== undefined && coverage.percent < min)
    throw new FindingError(`coverage is ${coverage.percent}%, below ${min}%`);
}

export const command = withHistoryOptions(defineCommand("coverage", OPTIONS))
  .description("Show which actions, rules, conditions and budgets a set of traces exercises.")
  .argument("<manifest>")
  .argument("[traces...]", "episodes, traces or audit logs; - for standard input")
  .action(run);
