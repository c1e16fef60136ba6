import type { Names } from "../../analysis/calls.js";
import { isServedBy } from "../../analysis/guards.js";
import { and } from "../../ir/construct.js";
import type { Policy, Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import { both } from "./findings.js";

/** The tool names that lead to one tool of each policy, or to none. */
export interface Region extends Names {
  readonly tools: readonly [before: Tool | undefined, after: Tool | undefined];
}

function mayOverlap({ name: first }: Tool, { name: second }: Tool): boolean {
  const ends = (name: string): [string, string] => [
    name.slice(0, name.indexOf("*")),
    name.slice(name.lastIndexOf("*") + 1),
  ];
  const [[head, tail], [otherHead, otherTail]] = [ends(first), ends(second)];
  return (
    (head.startsWith(otherHead) || otherHead.startsWith(head)) && (tail.endsWith(otherTail) || otherTail.endsWith(tail))
  );
}

/** Every name that either policy serves lies in one of them. */
export function regionsOf(before: Policy, after: Policy): Region[] {
  const [findBefore, findAfter] = [toolFinder(before), toolFinder(after)];
  const exact = new Map([...before.tools, ...after.tools].filter(({ glob }) => !glob).map((tool) => [tool.name, tool]));
  const named = [...exact].map(
    ([name, tool]): Region => ({
      label: name,
      isExact: true,
      tools: [findBefore(name), findAfter(name)],
      condition: () => isServedBy(before, tool),
    }),
  );

  const [old, young] = both([before, after], ({ tools }) => tools.filter(({ glob }) => glob));
  const areSame = old.length === young.length && old.every(({ name }, index) => name === young[index]?.name);
  const lacks = (tools: readonly Tool[], tool: Tool): boolean => !tools.some(({ name }) => name === tool.name);
  const pairs: Region["tools"][] = areSame
    ? old.map((tool, index) => [tool, young[index]])
    : [
        ...old.flatMap((tool) =>
          young.filter((other) => mayOverlap(tool, other)).map((other) => [tool, other] as const),
        ),
        ...old.filter((tool) => lacks(young, tool)).map((tool) => [tool, undefined] as const),
        ...young.filter((tool) => lacks(old, tool)).map((tool) => [undefined, tool] as const),
      ];
  const globbed = pairs.map(
    (tools): Region => ({
      label: (tools[1] ?? tools[0])?.name ?? "",
      isExact: false,
      tools,
      condition: () => and(isServedBy(before, tools[0]), isServedBy(after, tools[1])),
    }),
  );
  return [...named, ...globbed];
}
