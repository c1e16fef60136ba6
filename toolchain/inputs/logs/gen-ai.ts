import { isDeepStrictEqual } from "node:util";
import { isDict, member } from "../../../ir/data.js";
import { getOrInsert } from "../../../ir/maps.js";
import type { Episode } from "../episode.js";
import type { Line } from "../json-lines.js";
import { decoded, episodeOf, firstOf, type LogEvent, type LoggedCall, listOf } from "./events.js";
import { eventsOfMessage } from "./messages.js";
import { attribute, type Signal, signalsIn } from "./otlp.js";

/** OpenTelemetry's present name first, then its earlier ones and those of common instrumentations. */
const NAMES = {
  conversation: ["gen_ai.conversation.id", "session.id"],
  input: ["gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages", "ai.prompt.messages"],
  output: ["gen_ai.output.messages", "gen_ai.completion", "llm.output_messages"],
  tool: ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"],
  id: ["gen_ai.tool.call.id", "ai.toolCall.id"],
  args: ["gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gen_ai.tool.input", "ai.toolCall.args", "input.value"],
  result: ["gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output", "ai.toolCall.result", "output.value"],
};

function read({ attributes }: Signal, what: keyof typeof NAMES): unknown {
  return NAMES[what].map((name) => attribute(attributes, name)).find((value) => value !== undefined);
}

const isToolSpan = (span: Signal): boolean => read(span, "tool") !== undefined || span.name.startsWith("execute_tool ");

/** In the older conventions each message is an event, named for its role. */
function messageOf({ name, body, attributes }: Signal): unknown[] {
  const [, role] = /^gen_ai\.(?:(\w+)\.message|choice)$/.exec(name) ?? [];
  const content = decoded(body ?? attributes["gen_ai.event.content"] ?? attributes);
  const message = name === "gen_ai.choice" ? decoded(member(content, "message") ?? content) : role && content;
  if (!message) return [];
  return [{ role: role ?? "assistant", ...(isDict(message) ? message : { content: message }) }];
}

function eventsOfMessages(signal: Signal, side: "input" | "output"): LogEvent[] {
  return [signal, ...signal.events].flatMap((each) => {
    const given = decoded(read(each, side));
    const role = side === "input" ? "user" : "assistant";
    const messages = listOf(member(given, "messages") ?? given).map((message) =>
      isDict(message) ? { role, ...message } : { role, content: message },
    );
    const isOnSide = (each.name === "gen_ai.choice") === (side === "output");
    return [...messages, ...(isOnSide ? messageOf(each) : [])].flatMap(eventsOfMessage);
  });
}

function eventsOfTool(span: Signal): LogEvent[] {
  const inEvent = (name: string): unknown =>
    firstOf(span.events.find((event) => event.name === name)?.attributes, "content", "message");
  const tool = String(read(span, "tool") ?? span.name.replace("execute_tool ", ""));
  const id = read(span, "id");
  const args = decoded(read(span, "args") ?? inEvent("gen_ai.tool.message"));
  return [
    { kind: "call", id, tool, args, at: Number(span.start / 1_000_000n) || undefined } as LoggedCall,
    { kind: "result", id, output: read(span, "result") ?? inEvent("gen_ai.choice"), error: span.failed },
  ];
}

/** A call as the spans tell of it: the model's answer, the tool's span, and the history in each later request. */
interface Told {
  call: LoggedCall;
  ran: boolean;
  output?: unknown;
  error?: boolean;
}

/** Tells each word of the user's and each call once, however many spans repeat it. */
class SpanMerger {
  readonly #told: (Told | LogEvent)[] = [];
  readonly #calls: Told[] = [];
  readonly #heard = new Set<string>();

  add(events: readonly LogEvent[], isRun: boolean): void {
    // One span's calls are all different ones.
    const mentioned: Told[] = [];
    for (const event of events) {
      if (event.kind === "call") mentioned.push(this.#meet(event, isRun, mentioned));
      else if (event.kind === "result") {
        const own = isRun ? mentioned : this.#calls.filter(({ call }) => call.id === event.id);
        const told = own.find(({ output }) => output === undefined);
        if (told) Object.assign(told, { output: event.output, error: told.error || event.error });
      } else if (!this.#heard.has(event.text)) {
        this.#heard.add(event.text);
        this.#told.push(event);
      }
    }
  }

  #meet(call: LoggedCall, isRun: boolean, others: readonly Told[]): Told {
    const agrees = (key: "id" | "args", known: LoggedCall): boolean =>
      call[key] === undefined || known[key] === undefined || isDeepStrictEqual(call[key], known[key]);
    const isSame = ({ call: known, ran }: Told): boolean =>
      known.tool === call.tool &&
      !(isRun && ran) &&
      agrees("id", known) &&
      (agrees("args", known) || (isRun && !!call.id && !!known.id));
    const known = this.#calls.find((each) => isSame(each) && !others.includes(each));
    const told = known ?? { call, ran: isRun };
    if (!known) for (const list of [this.#calls, this.#told]) list.push(told);
    const [first, second] = isRun ? [call, told.call] : [told.call, call];
    told.call = { ...first, id: first.id ?? second.id, args: first.args ?? second.args };
    told.ran ||= isRun;
    return told;
  }

  get events(): LogEvent[] {
    return this.#told.flatMap((told): LogEvent[] => {
      if ("kind" in told) return [told];
      const { call, output, error = false } = told;
      return [call, { kind: "result", id: call.id, output, error }];
    });
  }
}

function eventsOf(signals: readonly Signal[]): LogEvent[] {
  const spans = new Map(signals.filter(({ body }) => body === undefined).map((signal) => [signal.span, signal]));
  const isInTool = (signal: Signal | undefined, depth = 0): boolean =>
    signal !== undefined && depth < 100 && (isToolSpan(signal) || isInTool(spans.get(signal.parent ?? ""), depth + 1));
  const moments = signals.flatMap((signal) => {
    if (isToolSpan(signal)) return [{ time: signal.start, events: eventsOfTool(signal), isRun: true }];
    // Below a tool, a prompt is a sub-agent's, which a model wrote.
    const sent = eventsOfMessages(signal, "input").filter(({ kind }) => kind !== "user" || !isInTool(signal));
    return [
      { time: signal.start, events: sent, isRun: false },
      { time: signal.end, events: eventsOfMessages(signal, "output"), isRun: false },
    ];
  });
  const conversation = new SpanMerger();
  for (const { events, isRun } of moments.sort((left, right) => Number(left.time - right.time)))
    conversation.add(events, isRun);
  return conversation.events;
}

/** OpenTelemetry's GenAI traces. An episode is a conversation, or a trace that names none. */
export class GenAiTraces {
  readonly #traces = new Map<unknown, { readonly line: number; readonly signals: Signal[] }>();

  add({ value, line }: Line): Episode[] | undefined {
    const signals = signalsIn(value);
    for (const signal of signals ?? []) {
      getOrInsert(this.#traces, signal.trace, () => ({ line, signals: [] })).signals.push(signal);
    }
    return signals && [];
  }

  finish(): Episode[] {
    const conversations = new Map<unknown, { readonly line: number; readonly signals: Signal[] }>();
    for (const [trace, { line, signals }] of this.#traces) {
      const id = signals.map((signal) => read(signal, "conversation")).find(Boolean) ?? trace ?? line;
      const known = conversations.get(id);
      conversations.set(id, { line: known?.line ?? line, signals: signals.concat(known?.signals ?? []) });
    }
    return [...conversations].flatMap(([id, { line, signals }]) => {
      const events = eventsOf(signals);
      return events.length > 0 ? [episodeOf(events, { form: "episode", id, line })] : [];
    });
  }
}
