import { groupBy } from "../../ir/maps.js";
import { escapeMarkup } from "../markup.js";
import { failureLines, type TestCase } from "./report.js";

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeMarkup(String(value))}"`)
    .join("");
}

function counts(cases: readonly TestCase[]): { tests: number; failures: number } {
  return { tests: cases.length, failures: cases.filter(({ passed }) => !passed).length };
}

function caseElement({ name, file, line, failure }: TestCase, classname: string): string {
  const opening = `    <testcase${attributes({ name, classname, file, line })}`;
  if (!failure) return `${opening}/>`;
  const details = escapeMarkup(failureLines(failure).join("\n"));
  return `${opening}>\n      <failure${attributes({ message: failure.message })}>${details}</failure>\n    </testcase>`;
}

/** One suite for each file on each backend. */
export function toJunit(cases: readonly TestCase[]): string {
  const suites = groupBy(cases, ({ file, backend }) => `${file} (${backend})`);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "ahc test", ...counts(cases) })}>`,
    ...[...suites].flatMap(([name, suite]) => [
      `  <testsuite${attributes({ name, ...counts(suite) })}>`,
      ...suite.map((each) => caseElement(each, name)),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}
