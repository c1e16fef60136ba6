import type { ParsedType } from "../../ir/expression.js";
import type { ValueHint } from "../../search/hints.js";
import type { Dice } from "./dice.js";
import { EMAILS, HOSTS, PATHS, PROGRAMS, URLS } from "./pools.js";

/** Where the parts of a parsed value come from. */
interface TextSource {
  readonly dice: Dice;
  text(hint: ValueHint, pool?: readonly string[]): string;
}

/** What two parsers could read differently. */
const AMBIGUOUS = ["a\\b", "https://u@acme.test/", "a@b.test, c@d.test", "file:///a", "~root/a", "a\nb", " a", "'"];

/** A string of a parsed type, put together from what is hinted for its attributes. */
export function drawParsed(values: TextSource, type: ParsedType, hint: ValueHint): string {
  return values.dice.chance(0.02) ? values.dice.pick(AMBIGUOUS) : DRAWS[type](values, hint);
}

/** The last two are skipped and repeated by Berlin's clocks. */
const ODD_TIMES = ["2027-02-30", "2027-06-30T24:00Z", "1/2/2027", "2027-03-28T02:30", "2027-10-31T02:30"];
/** The start of 2027. */
const RECENT = 1_798_761_600;

/** A time at `seconds` in one of its spellings. One near 1970 is mostly moved to a day and hour of 2027. */
export function drawTime(dice: Dice, seconds: number): string {
  if (dice.chance(0.04)) return dice.pick(ODD_TIMES);
  const isMoved = Math.abs(seconds) < 1e6 && dice.chance(0.7);
  const time = isMoved ? RECENT + dice.between(0, 365 * 24) * 3600 + seconds : seconds;
  const spelt = (ahead: number): string => new Date((time + ahead) * 1000).toJSON() ?? "";
  return dice.pick([
    spelt(0),
    spelt(0),
    spelt(0),
    spelt(19_800).replace("Z", "+05:30"),
    spelt(0).slice(0, dice.pick([10, 19])),
  ]);
}

/** Most are tidied so that they parse. */
function tidied(values: TextSource, text: string, unwanted: RegExp): string {
  return values.dice.chance(0.95) ? text.replace(unwanted, "") : text;
}

function drawHost(values: TextSource, hint: ValueHint): string {
  const host = tidied(values, values.text(hint, HOSTS), /[^\p{L}\d.-]/gu).replace(/^\.|^$/, "x$&");
  return values.dice.pick([host, host, host, host, `sub.${host}`, `${host}.`]);
}

function drawPath(values: TextSource, hint: ValueHint): string {
  const hinted = ["text", "folder", "relative"].filter((name) => hint.members.has(name));
  const path = tidied(values, values.text(hint.at(values.dice.pick(hinted) ?? "text"), PATHS), /[\p{Cc}\\]/gu) || ".";
  return values.dice.pick([path, path, path, `${path}/x`, `${path}/..`, `/a/../${path}`]);
}

function drawUrl(values: TextSource, hint: ValueHint): string {
  const { dice } = values;
  if (hint.at("text").values.length > 0 && dice.chance(0.4)) return values.text(hint.at("text"), URLS);
  const scheme = dice.pick([...hint.at("scheme").values.filter((name) => /^\w+$/.test(`${name}`)), "https", "http"]);
  const path = tidied(values, values.text(hint.at(dice.pick(["path", "path", "text"])), PATHS), /[\p{Cc}\s\\]/gu);
  return `${dice.chance(0.9) ? `${scheme}://` : ""}${drawHost(values, hint.at("host"))}/${path.replace(/^\//, "")}`;
}

function drawEmail(values: TextSource, hint: ValueHint): string {
  const text = values.text(hint.at("text"), EMAILS);
  if (text.includes("@") && hint.at("text").values.length > 0 && values.dice.chance(0.6)) return text;
  return `${tidied(values, text, /@.*|\W/gs) || "ann"}@${drawHost(values, hint.at("domain"))}`;
}

function quoted(word: string): string {
  return /^[\w./~-]+$/.test(word) ? word : `'${word.replaceAll("'", "")}'`;
}

/** For each attribute of a line or a command that only some programs give it, a command that does. */
const GIVING: Readonly<Record<string, (values: TextSource, hint: ValueHint) => string>> = {
  downloads: (values, hint) => `curl -o ${quoted(drawPath(values, hint))} https://acme.test/`,
  scripts: (values, hint) => `sh ${quoted(drawPath(values, hint))}`,
  unplaced: ({ dice }) => dice.pick(["cat ~/a", "ls > ~/a", "cat ./a", "ls > a"]),
  remote: (values, hint) => `git push ${quoted(values.text(hint))}`,
  input: (values, hint) => `cat <<< ${quoted(values.text(hint))}`,
  calls: (values, hint) => `python -c ${quoted(`${values.text(hint)}()`)}`,
};

/** `line` has the hints for the whole line that the command is in. */
function drawCommand(values: TextSource, hint: ValueHint, line: ValueHint): string {
  const { dice } = values;
  const special = [...line.members, ...hint.members].filter(([name]) => Object.hasOwn(GIVING, name));
  if (special.length > 0 && dice.chance(0.4)) {
    const [name, place] = dice.pick(special);
    return GIVING[name]?.(values, place) as string;
  }
  const plain = ["args", ...["subcommand", "options", "operands", "words"].filter((name) => hint.members.has(name))];
  const word = (): string =>
    dice.either(
      () => quoted(values.text(hint.at(dice.pick(plain)))),
      () => quoted(values.text(hint.at(dice.pick(plain)))),
      () => quoted(drawPath(values, hint.at("paths"))),
      () => `> ${quoted(drawPath(values, hint.at("writes")))}`,
      () => quoted(drawUrl(values, hint.at("urls"))),
      () => dice.pick(["$X", "$(ls)", "*.txt", "-r"]),
    );
  const start = hint.at("text").values.length > 0 && dice.chance(0.5) ? "text" : "name";
  const assignment = dice.chance(0.15) ? [`A=${quoted(values.text(hint.at("env")))}`] : [];
  return [...assignment, values.text(hint.at(start), PROGRAMS) || "''", ...dice.times(0, 2, word)].join(" ");
}

function drawShell(values: TextSource, hint: ValueHint): string {
  const { dice } = values;
  if (hint.at("text").values.length > 0 && dice.chance(0.5)) return values.text(hint.at("text"));
  const commands = hint.at("commands");
  const last = drawCommand(values, commands, hint);
  if (dice.chance(0.6)) return last;
  return dice.chance(0.5)
    ? `${drawCommand(values, commands.at("fedBy"), hint)} | ${last}`
    : [...dice.times(1, 3, () => drawCommand(values, commands, hint)), last].join(dice.pick(["; ", " && "]));
}

const DRAWS: Readonly<Record<ParsedType, (values: TextSource, hint: ValueHint) => string>> = {
  url: drawUrl,
  email: drawEmail,
  path: drawPath,
  shell: drawShell,
};
