import { decisionText, excerpt, indented } from "../wording.js";
import { DIRECTIONS, type Diff, type Difference, type WrittenEpisode } from "./findings.js";

function episodeLines({ id: _, steps, ...session }: WrittenEpisode): string[] {
  const runs: { readonly text: string; times: number }[] = [];
  for (const text of steps.map(excerpt)) {
    const last = runs.at(-1);
    if (last?.text === text) last.times++;
    else runs.push({ text, times: 1 });
  }
  return [
    ...(Object.keys(session).length > 0 ? [`session  ${excerpt(session)}`] : []),
    ...runs.map(({ text, times }) => `step     ${text}${times > 1 ? ` × ${times}` : ""}`),
  ];
}

function findingLines({ tool, why, request, episode, before, after, structural, pinned }: Difference): string[] {
  const example = episode ? episodeLines(episode) : [`request  ${excerpt(request)}`];
  const decisions = structural ? [] : [`before   ${decisionText(before)}`, `after    ${decisionText(after)}`];
  const evidence =
    structural && !pinned ? ["No episode was found in which this changes a decision."] : [...example, ...decisions];
  return [`${tool}: ${why}`, ...indented(evidence)];
}

export function diffToLines(result: Diff): string[] {
  const { same, logsSame, changes, widened, narrowed, undecided } = result;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...indented(lines), ""] : [];
  return [
    ...section("Changes", changes),
    ...DIRECTIONS.flatMap((direction) =>
      section(direction === "widened" ? "Widened" : "Narrowed", result[direction].flatMap(findingLines)),
    ),
    ...section(
      "Undecided",
      undecided.map(({ tool, direction, why }) => `${tool}: may be ${direction}: ${why}`),
    ),
    same
      ? `The two manifests decide the same${logsSame ? "" : ", but log differently"}.`
      : `${widened.length} widened, ${narrowed.length} narrowed, ${undecided.length} undecided.`,
  ];
}
