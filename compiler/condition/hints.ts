// What to write for the everyday CEL that conditions leave out. Each hint keeps the meaning of what it replaces.

const CONVERSION =
  "values keep their declared types: declare it as the type that you need, and compare it with one of that type";
const POSITION = 'test the text with .startsWith, .endsWith, .contains or .matches, as in .matches("^.{3}x")';
const OPTIONAL = "write has(x.y) ? x.y : fallback";

const HINTS: readonly (readonly [names: string, hint: string])[] = [
  ["upperAscii toUpperCase toUpper upper", 'compare in lower case on both sides: x.lowerAscii() == "abc", not "ABC"'],
  ["toLowerCase toLower lower", "write x.lowerAscii()"],
  ["trim strip", 'allow for the spaces in a pattern: x.matches(r"^\\s*abc\\s*$")'],
  ["split", 'declare a list, url, email or path and read its parts, or test one part: x.matches("(^|,)abc(,|$)")'],
  ["join", "test the items: list.all(x, …) or list.exists(x, …)"],
  ["substring charAt", POSITION],
  ["indexOf lastIndexOf", "to find a part write text.contains(part), and to find an item list.exists(i, x, …)"],
  ["replace format quote", `strings cannot be built: ${POSITION}`],
  ["includes", "write text.contains(part), or item in list"],
  ["len length count", "write size(x)"],
  ["isEmpty", "write size(x) == 0"],
  [
    "int uint",
    "to test for a whole number declare it an `int`; for x >= 0, int(x) > n is x >= n + 1. A time is seconds already",
  ],
  ["double", "whole numbers and fractions mix freely: leave double(…) out, and declare the value a `float`"],
  ["string bool bytes dyn type", CONVERSION],
  ["abs", "write max(x, -x)"],
  ["greatest", "write max(a, b)"],
  ["least", "write min(a, b)"],
  ["floor", "for a whole n, floor(x) >= n is x >= n, and floor(x) > n is x >= n + 1"],
  ["ceil", "for a whole n, ceil(x) <= n is x <= n, and ceil(x) < n is x <= n - 1"],
  ["round trunc", "compare with a range, as in x >= 2.5 && x < 3.5"],
  ["existsOne", "write list.exists_one(x, condition)"],
  ["any some", "write list.exists(x, condition)"],
  ["every", "write list.all(x, condition)"],
  ["transformList", "write list.map(x, value)"],
  ["first", "write list[0]"],
  ["last", "write list[size(list) - 1]"],
  ["find", "write list.filter(x, condition)[0]"],
  ["slice", "test the index: list.all(i, x, i < from || i >= to || …)"],
  ["distinct unique", "to say that no two items are equal, write list.all(i, x, list.all(j, y, i >= j || x != y))"],
  ["sort sortBy isSorted", "to say that a list is in order, write list.all(i, x, i == 0 || list[i - 1] <= x)"],
  ["reverse", "read from the end: list[size(list) - 1 - i]"],
  ["flatten", "nest the tests: lists.all(list, list.all(x, …))"],
  ["reduce", "write list.map(x, value).sum()"],
  ["intersects", "write a.exists(x, x in b)"],
  ["equivalent", "write a.all(x, x in b) && b.all(x, x in a)"],
  ["keys", "a map's quantifiers run over its keys, and m.map(k, k) lists them"],
  ["values", "write m.map(k, m[k])"],
  ["get orValue or optMap value", OPTIONAL],
  ["hasValue", "write has(x.y)"],
  ["bind", "name the value under `let`"],
  ["now time", "write now"],
  ["date", 'write timestamp("2027-06-30")'],
  ["getDayOfMonth", "write t.getDate(zone) - 1"],
  ["getDayOfYear", "compare with a timestamp(…), or test t.getMonth(zone) and t.getDate(zone)"],
  ["getSeconds getMilliseconds", 'times and durations are seconds already: compare with duration("90s")'],
  ["url isURL getHost getHostname getScheme", "declare it as a `url`, and read .scheme, .host or .path"],
  ["isEmail", "declare it as an `email`"],
];

const BY_NAME = new Map(HINTS.flatMap(([names, hint]) => names.split(" ").map((name) => [name, hint] as const)));

/** Those of CEL's extensions, as in `math.abs(x)`. */
export const NAMESPACES: readonly string[] = ["math", "sets", "lists", "cel", "optional"];

/** For a function or method that does not exist. `receiver` is the name before the dot, if a name stands there. */
export function hintForCall(name: string, isMethod: boolean, receiver?: string): string | undefined {
  if (receiver === "sets" && name === "contains") return "write b.all(x, x in a)";
  if (isMethod && name === "max")
    return "for list.max() <= n, write list.all(x, x <= n). Of two numbers, write max(a, b)";
  if (isMethod && name === "min")
    return "for list.min() >= n, write list.all(x, x >= n). Of two numbers, write min(a, b)";
  if (isMethod && name === "has") return "write key in map, or has(x.y)";
  return BY_NAME.get(name);
}
