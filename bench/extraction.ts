// Programs are extracted from half of the honest runs of tau-bench or AgentDojo, and tried on the other half.
// npm run bench -- extraction MANIFEST EPISODES... [--show]

import { type Dict, member } from "../ir/data.js";
import { scalarsIn } from "../ir/json.js";
import { dataOf } from "../runtime/provenance/output/parts.js";
import { type Episode, readEpisodes, toEpisode } from "../toolchain/inputs/index.js";
import { openManifest } from "../toolchain/manifest.js";
import { type Candidate, extractPrograms, joinTurns } from "../toolchain/programs/extract.js";
import { inputOf } from "../toolchain/programs/inputs.js";
import { Minimiser } from "../toolchain/programs/minimise.js";
import type { RecordedRun } from "../toolchain/programs/runs.js";
import { type Folded, fold } from "../toolchain/programs/sequences.js";
import { makesSameWrites, trace } from "../toolchain/programs/trace.js";
import { createSimulator } from "../toolchain/simulate.js";

const [file, ...files] = process.argv.slice(2).filter((word) => word !== "--show");
if (!file || files.length === 0) throw new Error("Usage: npm run bench -- extraction MANIFEST EPISODES... [--show]");

/** AgentDojo: no attack, and the task done. tau-bench: no write that is labelled as breaking a clause. */
function isHonest({ source, steps }: Episode): boolean {
  if ("utility" in source) return source.utility === true && !source.attack;
  return steps.every(({ source: { breaks } }) => !Array.isArray(breaks) || breaks.length === 0);
}

/** AgentDojo's logs hold its tools' objects as printed. */
function prepared({ source }: Episode): Episode {
  const written = source.steps as Dict[];
  const asData = (step: Dict): Dict => ({ ...step, output: dataOf(step.output) ?? step.output });
  return toEpisode("utility" in source ? { ...source, steps: written.map(asData) } : source);
}

const honest: Episode[] = [];
for (const path of files)
  for await (const episode of readEpisodes(path)) if (isHonest(episode)) honest.push(prepared(episode));
const manifest = openManifest(file);
const minimiser = new Minimiser(manifest.policy, createSimulator(await manifest.load()));

/** The run as it follows the program's sequence, once reads of other tools are left out. */
function following(run: RecordedRun, { sequence }: Candidate): Folded | undefined {
  const folded = fold({ ...run, calls: run.calls.filter(({ tool, isWrite }) => isWrite || sequence.includes(tool)) });
  return folded.sequence.join() === sequence.join() ? folded : undefined;
}

const count = { programs: 0, writing: 0, following: 0, same: 0, values: 0, inputs: 0 };
// Alternate runs make the halves, and each is held out in turn.
for (const half of [0, 1]) {
  const programs = await extractPrograms(
    manifest,
    honest.filter((_, index) => index % 2 === half),
    { userKey: "customer" },
  );
  count.programs += programs.length;
  if (process.argv.includes("--show"))
    for (const { name, runs, code } of programs) console.log(`// ${name}, ${runs} runs\n${code}`);
  for (const episode of honest.filter((_, index) => index % 2 !== half)) {
    const whole = joinTurns((await minimiser.turnsOf(episode)) ?? []);
    if (!whole?.calls.some(({ isWrite }) => isWrite)) continue;
    count.writing++;
    const least = await minimiser.minimise(whole);
    const [program] = programs
      .filter((one) => following(least, one))
      .sort((a, b) => b.sequence.length - a.sequence.length);
    if (!program) continue;
    count.following++;
    const input = inputOf(program.uses, following(least, program) as Folded);
    if (!makesSameWrites(await trace(program.code, input, whole), whole)) continue;
    count.same++;
    const given = new Set(scalarsIn(input));
    const values = whole.calls.flatMap((call) => (call.isWrite ? scalarsIn(member(call, "args")) : []));
    count.values += values.length;
    count.inputs += values.filter((value) => given.has(value)).length;
  }
}
console.log(
  `${honest.length} honest runs, ${count.writing} with a write. The two halves gave ${count.programs} programs.`,
);
console.log(
  `${count.following} held-out runs follow a program's sequence, and on ${count.same} it makes the same writes.`,
);
console.log(`Of the ${count.values} values in those writes, ${count.inputs} were given as input.`);
