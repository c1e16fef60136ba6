import { expect, test } from "vitest";
import { parseSince } from "../../cli/history.js";
import { calendarPart, parseTime } from "../../parsed/time.js";
import { HistoryQuery } from "../../server/queries.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { deciderOf, deciderOfEach, findings, manifestOf } from "./support.js";

const BERLIN = "Europe/Berlin";

test.each([
  ["2027-06-30T17:00:00Z", undefined, "2027-06-30T17:00:00Z"],
  ["2027-06-30 17:00+0530", BERLIN, "2027-06-30T11:30:00Z"],
  ["2027-06-30t17:00:00.25-02", undefined, "2027-06-30T19:00:00.250Z"],
  ["2027-06-30T17:00:00", BERLIN, "2027-06-30T15:00:00Z"],
  ["2027-01-30", BERLIN, "2027-01-29T23:00:00Z"],
  ["2027-03-28T03:00", BERLIN, "2027-03-28T01:00:00Z"],
  ["2027-10-31T03:00", BERLIN, "2027-10-31T02:00:00Z"],
  ["2018-11-04", "America/Sao_Paulo", "2018-11-04T03:00:00Z"],
  ["0050-01-01", "UTC", "0050-01-01T00:00:00Z"],
])("%s in %s is %s", (text, zone, utc) => {
  expect(parseTime(text, zone)).toBe(Date.parse(utc) / 1000);
});

test.each([
  ["2027-06-30", undefined],
  ["2027-06-30T17:00:00", undefined],
  ...["2027-02-29", "2027-13-01", "2027-06-30T24:00Z", "2016-12-31T23:59:60Z", "2027-03-28T02:30", "2027-10-31T02:30"]
    .concat([
      "06/07/2027",
      "20270630",
      " 2027-06-30",
      "2027-06-30\n",
      "2027-06-30T17:00+25:00",
      "2027-06-30T17:00+1",
      "",
    ])
    .map((text) => [text, BERLIN]),
])("%j in %s is refused", (text, zone) => {
  expect(parseTime(text, zone)).toBeNull();
});

test.each([BERLIN, "Australia/Lord_Howe", "America/St_Johns"])("hours in %s are those of Intl all year", (timeZone) => {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone, hour: "numeric", hourCycle: "h23" });
  const times = Array.from({ length: 365 * 48 }, (_, index) => Date.UTC(2027, 0) / 1000 + index * 1800);
  expect(times.filter((time) => calendarPart(time, timeZone, "hours") !== Number(format.format(time * 1000)))).toEqual(
    [],
  );
});

const params = {
  at: { type: "time!", zone: BERLIN },
  stops: { type: "list", items: "time" },
  due: { type: "map", values: "time", zone: "UTC" },
};
const sections = (when) => ({
  context: { since: "time!" },
  actions: { t: { action_class: "read_only", params } },
  rules: [{ id: "r", verdict: "deny", when }],
});
const request = {
  tool: "t",
  args: { at: "2027-01-03T00:30", stops: ["2027-01-01T00:00:00Z"], due: { a: "2027-01-02" } },
  context: { since: "2027-01-02T22:00:00Z" },
  sessionFacts: { now: Date.parse("2027-01-04T08:00:00Z") / 1000 },
};

const HOLDING = [
  ["args.at - context.since == duration('90m') && now - timestamp(args.at) > duration('24h')"],
  ["args.at.getDayOfWeek('Europe/Berlin') == 0 && args.at.getDayOfWeek('UTC') == 6"],
  ["now.getHours('America/New_York') == 3 && now.getMinutes('+05:30') == 30"],
  ["args.at.getFullYear('UTC') == 2027 && args.at.getMonth('UTC') == 0 && args.at.getDate('UTC') == 2"],
  ["args.stops.all(s, s == timestamp('2027-01-01')) && has(args.due) && args.due.all(k, args.due[k] < args.at)"],
  ["duration('-1h30m') == -5400 && duration('1.1h') == 3960 && duration('250ms') == 0.25 && duration('0') == 0"],
  ["duration == 5 && duration('5s') == duration"],
];
const { actions, context } = sections("true");
const decideBy = deciderOfEach(
  actions.t,
  HOLDING.map(([when]) => ({ when })),
  { context, let: { duration: 5 } },
);

test.each(HOLDING)("%s", async (when) => {
  expect((await decideBy({ when }, request)).reason).toBe("RULE_MATCHED");
});

test("a time that does not parse is denied", async () => {
  const decide = await deciderOf(sections("context.since > args.at"));
  for (const wrong of [{ at: 5 }, { at: "tomorrow" }, { stops: ["2027-01-01"] }, { due: { a: "2027-02-30" } }])
    expect(decide({ ...request, args: { ...request.args, ...wrong } }).reason).toBe("SCHEMA_TYPE_MISMATCH");
  expect(decide({ ...request, context: { since: "2027-01-01" } }).reason).toBe("CONTEXT_INVALID");
});

test.each([
  ["now.getHours('Berlin') > 1", '"Berlin" is not a time zone'],
  ["now.getHours() > 1", "wrong number of arguments for getHours"],
  ["duration('1 day') > 1", '"1 day" is not a length of time'],
  ["args.at > '2027-01-01'", '">" does not take a time and a string'],
  ["total('t', 'at') > 1", 'expected a number, but "at" of "t" is a time'],
])("%s is refused", (when, message) => {
  expect(findings(manifestOf(sections(when)))).toMatchObject([{ message }]);
});

test("a day that does not exist is refused wherever a person types one", () => {
  const readers = {
    "--since": parseSince,
    "an episode's at": (at) => toEpisode({ steps: [{ tool: "a", at }] }).steps[0].at,
    "a query's since": (since) => HistoryQuery.parse({ since }).since,
  };
  for (const [name, read] of Object.entries(readers)) {
    expect(read("2028-02-29T10:00:00+02:00"), name).toBe(Date.UTC(2028, 1, 29, 8));
    expect(read("2027-02-28"), name).toBe(Date.UTC(2027, 1, 28));
    for (const text of ["2027-02-29", "2027-02-030", "2027-04-31T10:00:00Z", "01/02/2027"])
      expect(() => read(text), name).toThrow();
  }
});
