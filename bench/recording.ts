// Times recording 1 MB of JSON records, or 4 MB of YAML, beside parsing the same text: npm run bench -- recording [yaml]
import { dump, load } from "js-yaml";
import { runtimeFor } from "./scratch.js";
import { quantile } from "./timing.js";
import { printTable } from "./units.js";
import { distinctWords } from "./workload-requests.js";

const isYaml = process.argv.includes("yaml");
const [ROUNDS, BYTES, parse] = isYaml ? [4, 4e6, load] : [13, 1e6, JSON.parse];

const runtime = await runtimeFor(`
version: "2.0"
actions:
  untrusted: {action_class: read_only}
  trusted: {action_class: read_only, output: trusted}
  fields: {action_class: read_only, output: {vouches: [{field: id}]}}
  send: {action_class: external_boundary, containment: arguments}
`);

const NAMES = ["Ann Lee", "Bo Ray", "Cy Young", "Di Marco", "Ed Stone", "Flo Weber", "Gus Hall"];
const WORDS = "the parcel was left at a door and signed for by one neighbour who called us later about it".split(" ");

function records(ending: string): string {
  const lines: string[] = [];
  for (let index = 0, size = 0; size < BYTES; index++) {
    const note = Array.from({ length: 8 }, (_, at) => WORDS[(index * (at + 3) + (index >> at)) % WORDS.length]);
    const line = JSON.stringify({
      id: `ORD-${100_000 + index}`,
      name: NAMES[index % NAMES.length],
      email: `user${index}@shop.test`,
      total: ((index * 7919) % 100_000) / 100,
      paid: index % 3 > 0,
      note: note.join(" ") + ending,
    });
    size += Buffer.byteLength(line) + 1;
    lines.push(line);
  }
  const json = `[${lines.join()}]`;
  return isYaml ? dump(JSON.parse(json)) : json;
}

async function measure(tool: string, text: string, asValue = false): Promise<object> {
  const [parsing, recording]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const session = await runtime.open({ prompt: "Sum up the orders." });
    const { id } = await session.check({ tool });
    // Untimed, so that parsing is not charged for collecting what the last recording left.
    parse(text);
    const start = performance.now();
    const value: unknown = parse(text);
    const parsed = performance.now();
    await session.record(id, { output: asValue ? value : text });
    recording.push(performance.now() - parsed);
    parsing.push(parsed - start);
    await session.end();
  }
  const [parsed, recorded] = [quantile(parsing, 0.25), quantile(recording, 0.25)];
  return { "parsing, ms": parsed, "recording, ms": recorded, ratio: recorded / parsed };
}

const plain = records("");
printTable({
  "untrusted text": await measure("untrusted", plain),
  "untrusted text, with escapes and accents": await measure("untrusted", records("\nGrüße")),
  "untrusted text of distinct words": await measure("untrusted", JSON.stringify(distinctWords(BYTES))),
  "untrusted value": await measure("untrusted", plain, true),
  "untrusted text, with a vouching field": await measure("fields", plain),
  "trusted text": await measure("trusted", plain),
});
