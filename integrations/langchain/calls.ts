import { randomUUID } from "node:crypto";
import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import { interrupt, isCommand, isGraphBubbleUp } from "@langchain/langgraph";
import { type Dict, isDict, member } from "../../ir/data.js";
import { type CallGate, type Judgement, refused, stopped, withNote } from "../guard/gate.js";
import { decideResumable, type Resumed } from "../guard/resume.js";

const NO_ANSWER = 'The run was not resumed with one decision for each request, as in {decisions: [{type: "approve"}]}.';

/** The user's answer, in the shape of LangChain's human-in-the-loop middleware. Null where the graph cannot ask. */
function ask(asked: readonly Resumed[]): { readonly decisions: unknown } | null {
  const calls = asked.map(({ judgement: { call, check } }) => ({ ...call, description: check.message }));
  const request = {
    actionRequests: calls.map(({ tool, args, description }) => ({ name: tool, args, description })),
    reviewConfigs: calls.map(({ tool }) => ({ actionName: tool, allowedDecisions: ["approve", "reject"] })),
  };
  try {
    return { decisions: member(interrupt(request), "decisions") };
  } catch (error) {
    if (isGraphBubbleUp(error)) throw error;
    return null;
  }
}

async function answered(gate: CallGate, judgement: Judgement, decision: unknown): Promise<Judgement> {
  if (member(decision, "type") === "approve") return gate.consent(judgement);
  if (member(decision, "type") !== "reject") return refused(judgement, NO_ANSWER);
  return gate.reject(judgement, member(decision, "message"));
}

/**
 * Decides all the calls of a step before any runs, and puts their asks into one interrupt. LangGraph runs the whole
 * step again on resume, so a call that had run before the interrupt would run twice.
 */
export async function decideCalls(
  gate: CallGate,
  calls: readonly ToolCall[],
  configurable: Dict | undefined,
  messages: readonly unknown[],
): Promise<Judgement[]> {
  const step = configurable?.checkpoint_ns || randomUUID();
  const all: Resumed[] = [];
  for (const [index, { id = "", name, args }] of calls.entries()) {
    all.push(await decideResumable(gate, { id, tool: name, input: args }, `${step}/${index}`, messages));
  }
  const judgements = all.map(({ judgement }) => judgement);
  // The answers are for those that asked before. One that asks only now stays stopped.
  const isResumed = all.some(({ wasAsked }) => wasAsked);
  const asked = all.filter(({ wasAsked, judgement }) => (isResumed ? wasAsked : judgement.waitsForUser));
  if (asked.length === 0) return judgements;
  // LangGraph hands out a step's answers in order, also those that an earlier attempt has used.
  for (let used = Math.max(...all.map(({ answersUsed }) => answersUsed)); used > 0; used--) ask(asked);
  const answer = ask(asked);
  if (!answer) return judgements;
  const decisions = Array.isArray(answer.decisions) && answer.decisions.length === asked.length ? answer.decisions : [];
  for (const [place, resumed] of asked.entries()) {
    judgements[all.indexOf(resumed)] = await answered(gate, resumed.judgement, decisions[place]);
  }
  return judgements;
}

/** The tool's messages in what it or its node gives. */
function messagesIn(output: unknown): ToolMessage[] {
  // A `Command` may hold one as a plain object.
  if (isDict(output) && "tool_call_id" in output) return [output as unknown as ToolMessage];
  if (Array.isArray(output)) return output.flatMap(messagesIn);
  if (isCommand(output)) return messagesIn(output.update);
  return isDict(output) ? messagesIn(output.messages) : [];
}

/** Runs a call if it is allowed, and records its result. Otherwise it gives the message that says why not. */
export async function runCall<Output>(
  gate: CallGate,
  judgement: Judgement,
  call: ToolCall,
  execute: (call: ToolCall) => Output | Promise<Output>,
  rethrown: (error: unknown) => unknown = (error) => error,
): Promise<Output | ToolMessage> {
  const { check, handed } = judgement;
  if (check.verdict !== "allow") {
    const content = stopped(check).message;
    return new ToolMessage({ content, name: call.name, tool_call_id: call.id ?? "", status: "error" });
  }
  let output: Output;
  try {
    output = await execute({ ...call, args: handed });
  } catch (error) {
    // The tool's own interrupt is no result.
    if (isGraphBubbleUp(error)) throw error;
    await gate.record(judgement, error, true);
    throw rethrown(error);
  }
  const message = messagesIn(output).findLast(({ tool_call_id }) => !call.id || tool_call_id === call.id);
  await gate.record(judgement, message?.content, message?.status === "error");
  if (message && check.note) message.content = withNote(check, message.content);
  return output;
}
