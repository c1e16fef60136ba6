import { posix } from "node:path";
import type { Dict } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import { parseEmail } from "../../parsed/email.js";
import { parsePath } from "../../parsed/path.js";
import type { CommandRecord, PathRecord } from "../../parsed/records.js";
import { parseShell } from "../../parsed/shell/parse.js";
import { parseUrl } from "../../parsed/url.js";
import { isPlainWord, namesCommand, namesPath } from "./names.js";

/** A kind of string that a rule can bound by where it points, without the manifest holding the string itself. */
export interface Format {
  readonly type: "email" | "url" | "path" | "shell" | "str";
  /** What the bounds are called, in the plural. */
  readonly noun: string;
  /** Null if the text is not of this format. */
  boundsOf(text: string, name: string, context: Dict | undefined): string[] | null;
  /** On a `str`, but for the types `path` and `shell`. */
  condition(subject: string, bounds: readonly string[]): string;
}

const anyOf = (words: readonly string[]): string => words.map((word) => word.replace(/[.+]/g, "[$&]")).join("|");

/** The deepest folder whose name is safe to copy, ending in a slash, or the file itself if it lies in none. */
function placeOf(path: string): string {
  let folder = posix.dirname(path);
  while (folder.length > 1 && (!isPlainWord(folder) || /\d\d|@/.test(folder))) folder = posix.dirname(folder);
  return folder === "." || folder === "/" ? path : `${folder}/`;
}

function inPlaces(subjectFor: (place: string) => string, places: readonly string[]): string {
  // A call on the root itself must not open all below it.
  const isFolder = (place: string): boolean => place.endsWith("/") && place !== "/";
  const isCovered = (place: string): boolean =>
    places.some((other) => other !== place && isFolder(other) && place.startsWith(other));
  return places
    .filter((place) => !isCovered(place))
    .map((place) => subjectFor(place) + (isFolder(place) ? `.startsWith(${quote(place)})` : ` == ${quote(place)}`))
    .join(" || ");
}

/** From the working folder if it lies there, else absolute. */
function pathToCopy(text: string, context: Dict | undefined): string {
  const path = parsePath(text, context) as PathRecord;
  return /^\.\.(\/|$)/.test(path.relative) ? path.text : path.relative;
}

function pathCondition(subject: string, places: readonly string[]): string {
  return inPlaces((place) => (place.startsWith("/") ? subject : `${subject}.relative`), places);
}

const WITH_SUBCOMMANDS = new Set("git npm pnpm yarn cargo go pip docker kubectl gh make terraform aws".split(" "));
/** Stands among the programs when one of them had a redirect. */
const REDIRECT = ":redirect";

function startOf({ text, args: [first = ""] }: CommandRecord): string {
  const [name = ""] = text.split(" ", 1);
  return WITH_SUBCOMMANDS.has(name) && /^[a-z-]+$/.test(first) ? `${name}:${first}` : name;
}

/** The first that fits every value of a param is taken. */
export const FORMATS: readonly Format[] = [
  {
    type: "email",
    noun: "domains",
    boundsOf(text) {
      const address = /^[\w.+-]+@[\w.-]+$/.test(text) ? parseEmail(text) : null;
      return address?.domain.includes(".") ? [address.domain] : null;
    },
    condition: (subject, domains) => `${subject}.matches(r"(?i)^[\\w.+-]+@(${anyOf(domains)})$")`,
  },
  {
    type: "url",
    noun: "hosts",
    boundsOf(text) {
      const url = /^https?:\/\/[\w.:-]+(?:[/?#]\S*)?$/i.test(text) ? parseUrl(text) : null;
      return url && [url.host];
    },
    condition: (subject, hosts) => `${subject}.matches(r"(?i)^https?://(${anyOf(hosts)})(:\\d+)?([/?#]|$)")`,
  },
  {
    type: "path",
    noun: "places",
    boundsOf: (text, name, context) =>
      namesPath(name) && parsePath(text, context) ? [placeOf(pathToCopy(text, context))] : null,
    condition: pathCondition,
  },
  // A relative path cannot be a `path` where the traces give no working folder.
  {
    type: "str",
    noun: "places",
    boundsOf: (text, name) => (namesPath(name) && /[./]/.test(text) && !/\.\.|\\/.test(text) ? [placeOf(text)] : null),
    condition: (subject, places) => `!${subject}.contains("..") && (${inPlaces(() => subject, places)})`,
  },
  {
    type: "shell",
    noun: "programs",
    boundsOf(text, name, context) {
      const line = namesCommand(name) ? parseShell(text, context) : null;
      if (!line) return null;
      return line.commands.flatMap((command) => [startOf(command), ...(command.redirected ? [REDIRECT] : [])]);
    },
    condition(subject, bounds) {
      const starts = bounds.filter((bound) => bound !== REDIRECT);
      const pattern = anyOf(starts).replaceAll(":", " ");
      const tests = [
        `c.text.matches(${quote(`^(${pattern})( |$)`)})`,
        "size(c.env) == 0",
        ...(starts.length === bounds.length ? ["!c.redirected"] : []),
      ];
      return `!${subject}.opaque && ${subject}.commands.all(c, ${tests.join(" && ")})`;
    },
  },
];

/** Whether a command line holds only programs, flags and file names, and so no secret. */
export function isPlainCommand(text: string): boolean {
  const [program = "", ...words] = text.split(" ");
  const shape = WITH_SUBCOMMANDS.has(program) ? /^-?-?[a-z][a-z-]*$|\// : /^-[a-z]{1,3}$|^--[a-z-]+$|\/|\.[a-z]{1,4}$/;
  const isPlain = (word: string): boolean => isPlainWord(word) && shape.test(word);
  return (
    isPlainWord(program) && words.length <= 4 && words.every(isPlain) && !/login|token|auth|config|\d\d|@/.test(text)
  );
}
