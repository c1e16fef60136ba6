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

type Part =
  Statement | { readonly list: string; readonly reads: readonly string[]; readonly body: readonly Statement[] };

/** A moment of a run: its `value` is the round that it is in. */
type Moment = Sample & { readonly folded: Folded };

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
  readonly #parts: Part[] = [];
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
    const read = this.#read();
    const statements = this.#parts.flatMap((part) => ("body" in part ? part.body : part));
    return statements.some((one) => one.place === place && (read.has(one.variable) || one === statements.at(-1)));
  }

  get code(): string {
    const read = this.#read();
    const line = ({ variable, call, isJson }: Statement): string =>
      read.has(variable) ? `const ${variable} = ${isJson ? `JSON.parse(${call})` : call};` : `${call};`;
    const lines = this.#parts.flatMap((part) => {
      const isLast = part === this.#parts.at(-1);
      if (!("body" in part)) return isLast ? `return ${part.call};` : line(part);
      const body = part.body.map((one) =>
        isLast && one === part.body.at(-1) ? `results.push(${one.call});` : line(one),
      );
      const loop = [`for (const item of ${part.list}) {`, ...body.map((text) => text.replace(/^/gm, "  ")), "}"];
      return isLast ? ["const results = [];", ...loop, "return results;"] : loop;
    });
    return `${lines.join("\n")}\n`;
  }

  #read(): Set<string> {
    return new Set(
      this.#parts.flatMap((part) => [part, ...("body" in part ? part.body : [])]).flatMap(({ reads }) => reads),
    );
  }

  #once(place: number, round: number): void {
    const moments = this.#moments.map((moment) => ({ ...moment, value: round }));
    const [statement, after] = this.#call(place, moments, this.#plainInput(place, round)) as [Statement, Moment[]];
    this.#parts.push(statement);
    this.#moments = after;
  }

  /** A loop over a list that is at hand, else a few calls in a row, else a loop over an input. */
  #repeat(range: LoopRange): void {
    const [from, to] = range;
    const counted = this.#moments.map((moment) => ({
      ...moment,
      value: [...(moment.folded.cells[from] ?? []).keys()],
    }));
    if (listsFor(counted).some((list) => this.#loop(range, counted, list))) return;
    const rounds = counted[0]?.value ?? [];
    if (areAlike(counted) && rounds.length <= MOST_UNROLLED) {
      for (const round of rounds) for (let place = from; place < to; place++) this.#once(place, round);
      return;
    }
    const name = this.#inputName("items");
    this.uses.push({ name, place: from, round: 0, path: [], field: null });
    for (const { variables, value } of counted)
      (variables.input as Record<string, unknown>)[name] = value.map(() => ({}));
    const list: Reference = {
      code: memberCode("input", name),
      variable: "input",
      name,
      picks: false,
      read: ({ input }) => input[name],
    };
    this.#loop(range, counted, list, name);
  }

  /** With `input`, the list is that input, and its items take the values that differ from round to round. */
  #loop([from, to]: LoopRange, counted: readonly Moment[], list: Reference, input?: string): boolean {
    const known = this.uses.length;
    let moments = counted.flatMap((moment) =>
      itemSamples([moment], list, "item").map((one) => ({ ...one, folded: moment.folded })),
    );
    const body: Statement[] = [];
    for (let place = from; place < to && body.length === place - from; place++) {
      const addInput: AddInput = (path, samples) => {
        const isSteady = counted.every(({ run }) => areAlike(samples.filter((sample) => sample.run === run)));
        if (isSteady) return this.#plainInput(place, 0)(path, samples);
        if (input === undefined) return undefined;
        const field = freeName(
          path.at(-1) as string,
          (name) => name in ((samples[0] as Sample).variables.item as Dict),
          "",
        );
        for (const { variables, value } of samples) (variables.item as Record<string, unknown>)[field] = value;
        this.uses.push({ name: input, place, round: 0, path, field, ...describeInput(samples) });
        return { code: memberCode("item", field), reads: ["item"] };
      };
      const [statement, after] = this.#call(place, moments, addInput) ?? [undefined, moments];
      if (statement) body.push(statement);
      moments = after;
    }
    if (body.length === to - from && (input !== undefined || body.some(({ reads }) => reads.includes("item")))) {
      this.#parts.push({ list: list.code, reads: [list.variable], body });
      return true;
    }
    for (const { name } of this.uses.splice(known)) {
      for (const { variables } of counted) Reflect.deleteProperty(variables.input, name);
    }
    return false;
  }

  /** The statement, and the moments once it has run. */
  #call(place: number, moments: readonly Moment[], addInput: AddInput): [Statement, Moment[]] | undefined {
    const calls = moments.map(({ folded, value }) => folded.cells[place]?.[value as number] as RecordedCall);
    const args = explainValue(
      [],
      moments.map((moment, index) => ({ ...moment, value: calls[index]?.args })),
      addInput,
    );
    if (!args) return undefined;
    const { tool } = calls[0] as RecordedCall;
    const values = calls.map(({ output }) => programValue(output));
    const parsed = values.map(parsedText);
    const isJson = !parsed.includes(undefined);
    const known = [
      ...Object.keys(moments[0]?.variables ?? {}),
      ...this.#parts.flatMap((part) => ("body" in part ? part.body.map((one) => one.variable) : [])),
    ];
    const variable = freeName(variableFor(tool), (name) => known.includes(name), "");
    const written =
      args.code.length + tool.length > LINE_WIDTH - 30 && args.members
        ? `{\n${args.members.map((text) => `  ${text},\n`).join("")}}`
        : args.code;
    const statement = {
      place,
      variable,
      call: `await ${memberCode("tools", tool)}(${written})`,
      isJson,
      reads: args.reads,
    };
    const after = moments.map((moment, index) => ({
      ...moment,
      variables: { ...moment.variables, [variable]: (isJson ? parsed : values)[index] },
    }));
    return [statement, after];
  }

  #plainInput(place: number, round: number): AddInput {
    return (path, samples) => {
      const name = this.#inputName(path.at(-1) as string);
      for (const { variables, value } of samples) (variables.input as Record<string, unknown>)[name] = value;
      this.uses.push({ name, place, round, path, ...describeInput(samples) });
      return { code: memberCode("input", name), reads: ["input"] };
    };
  }

  #inputName(base: string): string {
    return freeName(base, (name) => name in {} || this.uses.some((use) => use.name === name), "");
  }
}
