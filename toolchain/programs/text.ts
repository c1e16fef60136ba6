import type { Decision } from "../../ir/decision.js";
import type { Listed } from "../../programs/registry/listing.js";
import { OBSTACLES } from "../../programs/registry/status.js";
import { renderTable } from "../table.js";
import { counted, indented } from "../wording.js";
import type { Candidate } from "./extract.js";
import type { ProgramChanges, Replay } from "./replay.js";

/** The code is shown whole and with nothing invisible, as that is what a person agrees to. */
export function programToLines(program: Listed): string[] {
  const { name, status, digest, description, tools, inputs, reviews, acceptance, closed, code } = program;
  const flags = Object.entries(inputs).flatMap(([input, { flag }]) => (flag ? [["flag", `${input}: ${flag}`]] : []));
  const details = [
    ["about", description],
    ["digest", digest],
    ["tools", tools.join(", ")],
    ["inputs", Object.keys(inputs).join(", ")],
    ...flags,
    ...reviews
      .filter((review) => review.digest === digest)
      .map(({ by, note }) => ["reviewed", note ? `${by}: ${note}` : by]),
    ["accepted", acceptance && `${acceptance.by}, with ${acceptance.key}`],
    ["expires", acceptance?.expires],
    [closed?.as, closed && (closed.note ? `${closed.by}: ${closed.note}` : closed.by)],
  ].flatMap(([label, text]) => (text ? `  ${label?.padEnd(8)} ${text}` : []));
  const heading = status === "accepted" ? `${name} accepted` : `${name} ${status}. ${OBSTACLES[status]}`;
  return [heading, ...details, "", ...code.trimEnd().replaceAll("\t", "  ").split("\n")];
}

export function candidatesToLines(candidates: readonly Candidate[]): string[] {
  const lines = candidates.flatMap(({ name, runs, users, code, inputs }) => [
    `${name}, from ${counted(runs, "run")}${users > 0 ? ` of ${counted(users, "user")}` : ""}`,
    ...indented(code.trimEnd().split("\n")),
    ...Object.entries(inputs).flatMap(([input, { flag }]) => (flag ? `  Flag on ${input}: ${flag}.` : [])),
    ...(users < 2 ? ["  Its runs are not known to be of different users, so a reference may fit by chance."] : []),
    "",
  ]);
  return [...lines, candidates.length > 0 ? `Found ${counted(candidates.length, "program")}.` : "No sequence recurs."];
}

function decisionText(decision: Decision | null): string {
  if (decision === null) return "-";
  return decision.verdict === "allow" ? "allow" : `${decision.verdict} (${decision.rule ?? decision.reason})`;
}

/** The first replay that differs is shown, or else the first. */
export function replaysToLines(replays: readonly Replay[], manifests: readonly string[]): string[] {
  const differing = replays.filter(({ differs }) => differs);
  const { example, steps, differs, error } = (differing[0] ?? replays[0]) as Replay;
  const rows = steps.map(({ step, tool, decisions }) => [step, tool, ...decisions.map(decisionText)]);
  const share = replays.length > 1 ? ` They differ on ${differing.length} of ${replays.length} examples.` : "";
  const verdict = differs
    ? `The first difference is at step ${differs.step}, ${differs.tool}.${share}`
    : "No step differs.";
  return [
    ...(example == null ? [] : [`Example ${example}`]),
    ...renderTable([["step", "tool", ...manifests], ...rows]).split("\n"),
    ...(error ? [`The program did not come to its end: ${error}`] : []),
    ...(manifests.length > 1 ? [verdict] : []),
  ];
}

export function programChangesToLines({ broken, unreplayed }: ProgramChanges): string[] {
  return [
    ...broken.map(({ name, why }) => `${name}: ${why}`),
    ...unreplayed.map((name) => `${name} has no example to replay, so only its key and tools were compared.`),
    `The edit breaks ${counted(broken.length, "program")}.`,
  ];
}
