import type { Dict } from "../../ir/data.js";
import { memberCode } from "../../programs/code.js";
import { freeName } from "../wording.js";
import { type AddInput, areAlike, explainValue, itemSamples, listsFor, type Sample } from "./arguments.js";
import { describeInput, type InputUse } from "./inputs.js";
import type { Reference } from "./references.js";
import { programValue, type RecordedCall } from "./runs.js";
import type { Folded, Group, LoopRange } from "./sequences.js";
import { parsedText } from "./values.js";

const MOST_UNROLLED = 3;
const LINE_WIDTH = 100;
const TAKEN =
  /^(?:item.*|input|tools|each|results|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|instanceof|let|new|null|return|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield|)$/;

interface Statement {
  readonly place: number;
  readonly variable: string;
  /** The call, awaited. */
  readonly call: string;
  readonly isJson: boolean;
  readonly reads: readonly string[];
}

/** One statement, or a loop over a list. */
interface ProgramBlock {
  readonly list?: Reference;
  readonly body: readonly Statement[];
}

/** A moment of a run: its `value` is the round that it is in. */
type Moment = Sample & { readonly folded: Folded };

/** A statement, and the moments once it has run. */
type WrittenCall = { readonly statement: Statement; readonly after: Moment[] };

/** `get_user_details` gives `userDetails`. */
function variableFor(tool: string): string {
  const [verb = "", ...rest] = tool
    .replace(/.*__(?=.)/, "")
    .split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean);
  const words = /^(?:get|list|read|find|fetch|search|lookup|create)$/i.test(verb) ? rest : [verb, ...rest, "result"];
  const name = words
    .map((word, index) => word.toLowerCase().replace(/^./, (first) => (index ? first.toUpperCase() : first)))
    .join("");
  return TAKEN.test(name) ? `found${name.replace(/^./, (first) => first.toUpperCase())}` : name;
}

/** Writes the one program that does what each run of a group did. */
export class Writer {
  readonly uses: InputUse[] = [];
  readonly #blocks: ProgramBlock[] = [];
  #moments: Moment[];

  constructor({ runs, loops }: Group) {
    this.#moments = runs.map((folded) => ({ folded, run: folded.run, variables: { input: {} }, value: 0 }));
    for (let place = 0; place < (runs[0] as Folded).sequence.length; ) {
      const loop = loops.find(([from]) => from === place);
      if (loop) this.#repeat(loop);
      else this.#once(place, 0);
      place = loop?.[1] ?? place + 1;
    }
  }

  /** Whether the program returns the result of the calls at this place, or reads it. */
  needs(place: number): boolean {
    const last = this.#statements.at(-1);
    return this.#statements.some((one) => one.place === place && (one === last || this.#isRead(one.variable)));
  }

  get code(): string {
    const last = this.#statements.at(-1) as Statement;
    const line = ({ variable, call, isJson }: Statement): string =>
      this.#isRead(variable) ? `const ${variable} = ${isJson ? `JSON.parse(${call})` : call};` : `${call};`;
    const lines = this.#blocks.flatMap(({ list, body }) => {
      const ending = list ? `results.push(${last.call});` : `return ${last.call};`;
      const texts = body.map((one) => (one === last ? ending : line(one)));
      if (!list) return texts;
      const loop = [`for (const item of ${list.code}) {`, ...texts.map((text) => text.replace(/^/gm, "  ")), "}"];
      return body.includes(last) ? ["const results = [];", ...loop, "return results;"] : loop;
    });
    return `${lines.join("\n")}\n`;
  }

  get #statements(): Statement[] {
    return this.#blocks.flatMap(({ body }) => body);
  }

  #isRead(variable: string): boolean {
    const isListed = this.#blocks.some(({ list }) => list?.variable === variable);
    return isListed || this.#statements.some(({ reads }) => reads.includes(variable));
  }

  #once(place: number, round: number): void {
    const moments = this.#moments.map((moment) => ({ ...moment, value: round }));
    const { statement, after } = this.#call(place, moments, this.#plainInput(place, round)) as WrittenCall;
    this.#blocks.push({ body: [statement] });
    this.#moments = after;
  }

  /** A loop over a list that is at hand, else a few calls in a row, else a loop over an input. */
  #repeat(range: LoopRange): void {
    const [from, to] = range;
    const roundsOf = ({ folded }: Moment): number[] => [...(folded.cells[from] ?? []).keys()];
    const counted = this.#moments.map((moment) => ({ ...moment, value: roundsOf(moment) }));
    if (listsFor(counted).some((list) => this.#loop(range, counted, list))) return;
    const rounds = counted[0]?.value ?? [];
    if (areAlike(counted) && rounds.length <= MOST_UNROLLED) {
      for (const round of rounds) for (let place = from; place < to; place++) this.#once(place, round);
      return;
    }
    const name = this.#inputName("items");
    this.uses.push({ name, place: from, round: 0, path: [], field: null });
    for (const { variables, value } of counted) variables.input[name] = value.map(() => ({}));
    const code = memberCode("input", name);
    this.#loop(range, counted, { code, variable: "input", name, read: ({ input }) => input[name] }, name);
  }

  /** With `input`, the list is that input, and its items take the values that differ from round to round. */
  #loop([from, to]: LoopRange, counted: readonly Moment[], list: Reference, input?: string): boolean {
    const known = this.uses.length;
    let moments = itemSamples(counted, list, "item");
    const body: Statement[] = [];
    for (let place = from; place < to; place++) {
      const addInput: AddInput = (path, samples) => {
        const isSteady = counted.every(({ run }) => areAlike(samples.filter((sample) => sample.run === run)));
        if (isSteady) return this.#plainInput(place, 0)(path, samples);
        if (input === undefined) return undefined;
        const item = samples[0]?.variables.item as Dict;
        const field = freeName(path.at(-1) as string, (name) => name in item, "");
        for (const { variables, value } of samples) (variables.item as Record<string, unknown>)[field] = value;
        this.uses.push({ name: input, place, round: 0, path, field, ...describeInput(samples) });
        return { code: memberCode("item", field), reads: ["item"] };
      };
      const made = this.#call(place, moments, addInput);
      if (!made) break;
      body.push(made.statement);
      moments = made.after;
    }
    if (body.length === to - from && (input !== undefined || body.some(({ reads }) => reads.includes("item")))) {
      this.#blocks.push({ list, body });
      return true;
    }
    for (const { name } of this.uses.splice(known)) {
      for (const { variables } of counted) Reflect.deleteProperty(variables.input, name);
    }
    return false;
  }

  #call(place: number, moments: readonly Moment[], addInput: AddInput): WrittenCall | undefined {
    const calls = moments.map(({ folded, value }) => folded.cells[place]?.[value as number] as RecordedCall);
    const samples = moments.map((moment, index) => ({ ...moment, value: calls[index]?.args }));
    const args = explainValue([], samples, addInput);
    if (!args) return undefined;
    const { tool } = calls[0] as RecordedCall;
    const values = calls.map(({ output }) => programValue(output));
    const parsed = values.map(parsedText);
    const isJson = !parsed.includes(undefined);
    const known = [...Object.keys(moments[0]?.variables ?? {}), ...this.#statements.map((one) => one.variable)];
    const variable = freeName(variableFor(tool), (name) => known.includes(name), "");
    const written =
      args.code.length + tool.length > LINE_WIDTH - 30 && args.members
        ? `{\n${args.members.map((text) => `  ${text},\n`).join("")}}`
        : args.code;
    const call = `await ${memberCode("tools", tool)}(${written})`;
    const after = moments.map((moment, index) => ({
      ...moment,
      variables: { ...moment.variables, [variable]: (isJson ? parsed : values)[index] },
    }));
    return { statement: { place, variable, call, isJson, reads: args.reads }, after };
  }

  #plainInput(place: number, round: number): AddInput {
    return (path, samples) => {
      const name = this.#inputName(path.at(-1) as string);
      for (const { variables, value } of samples) variables.input[name] = value;
      this.uses.push({ name, place, round, path, ...describeInput(samples) });
      return { code: memberCode("input", name), reads: ["input"] };
    };
  }

  #inputName(base: string): string {
    return freeName(base, (name) => name in {} || this.uses.some((use) => use.name === name), "");
  }
}
