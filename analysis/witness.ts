import { groupBy } from "../ir/maps.js";
import type { Implicant } from "./implicant.js";
import type { RequestPlace, Sort } from "./place.js";
import type { Formula } from "./script.js";
import { type Style, type WantedLine, writeLine } from "./shell-line.js";
import type { Strings } from "./strings.js";

const SORTS: readonly Sort[] = ["string", "number", "bool", "list", "dict"];
/** Present, and of no type: it is past ±2^53. */
const OF_NO_SORT = 1e300;
const MAX_ITEMS = 200_000;

/** The JSON that an implicant describes, with its shell lines in the given style. */
export function writeWitness(request: RequestPlace, implicant: Implicant, strings: Strings, style: Style): unknown {
  const { model, places, slots, sized, atoms } = implicant;
  const holds = (formula: Formula | undefined): boolean => formula !== undefined && model.holds(formula);
  const claims = [...atoms].flatMap(([atom, meaning]) =>
    (meaning.kind === "reaches" || meaning.kind === "sameList") && holds(atom) ? meaning : [],
  );
  const dictated = groupBy(claims, ({ place }) => place);

  function write(place: RequestPlace | undefined): unknown {
    if (!place || !places.has(place) || !holds(place.has)) return undefined;
    const sort = SORTS.find((each) => holds(place.sorts.get(each))) ?? SORTS.find((each) => !place.sorts.has(each));
    switch (sort) {
      case "string":
        return writeString(place);
      case "number":
        return model.double(place.numbers.get("value") ?? "0");
      case "bool":
        return holds(place.flags.get("true"));
      case "list":
        return writeList(place);
      case "dict":
        return writeDict(place);
      default:
        return OF_NO_SORT;
    }
  }

  function writeString(place: RequestPlace): string {
    const [asTime] = [...place.flags].find(([name, isTime]) => name.startsWith("time ") && holds(isTime)) ?? [];
    if (asTime) {
      const seconds = place.hidden.get(asTime as `time ${string}`)?.numbers.get("value");
      return new Date(model.double(seconds ?? "0") * 1000).toJSON() ?? "";
    }
    const sent = strings.sent.get(place);
    const record = write(place.hidden.get("shell")) as WantedLine | undefined;
    const line = record ? writeLine(record, style) : "";
    if (line === "") return sent ?? (record && style.repeats ? "" : "x");
    if (sent === undefined || sent === "x") return line;
    if (style.repeats) return style.redirects ? sent : line;
    return style.redirects ? `${sent}; ${line}` : `${line} ${sent}`;
  }

  function hiddenStrings(place: RequestPlace, name: "strings" | "keys"): string[] {
    const part = place.hidden.get(name);
    return part && places.has(part) ? writeList(part).map((item) => String(item ?? "x")) : [];
  }

  function writeList(place: RequestPlace): unknown[] {
    const given = dictated.get(place)?.flatMap((meaning): unknown[] => {
      if (meaning.kind === "sameList")
        return Array.isArray(meaning.like) ? meaning.like : writeList(meaning.like as RequestPlace);
      return [
        { from: typeof meaning.from === "string" ? meaning.from : strings.valueOf(meaning.from), to: meaning.to },
      ];
    });
    if (given) return given;
    const texts = hiddenStrings(place, "strings");
    const used = usedSlots(place);
    const items: unknown[] = used.map((item) => write(item) ?? null);
    if (texts.length > 0) items.push(texts.length > 1 ? texts : texts[0]);
    // More of the same changes no quantifier.
    const size = sizeOf(place);
    while (items.length < size) items.push(items.length > 0 ? items[0] : place.typed ? "x" : 0);
    const placed = new Map<number, unknown>();
    const others = items.filter((item, at) => {
      const index = used[at]?.numbers.get("index");
      if (index) placed.set(model.double(index), item);
      return !index;
    });
    others.reverse();
    return items.map((_, at) => (placed.has(at) ? placed.get(at) : others.pop()));
  }

  function usedSlots(list: RequestPlace): RequestPlace[] {
    return list.slots.flatMap((slot) => (slots.has(slot) ? slot.place : []));
  }

  function sizeOf(list: RequestPlace): number {
    return sized.has(list) ? Math.min(model.double(list.number("size")), MAX_ITEMS) : 0;
  }

  function writeEntries(keys: RequestPlace | undefined): [string, unknown][] {
    if (!keys) return [];
    const entries = usedSlots(keys).map((key, at): [string, unknown] => [
      strings.sent.get(key) ?? `key${at}`,
      write(key.hidden.get("member")) ?? null,
    ]);
    const size = sizeOf(keys);
    while (entries.length < size) entries.push([`key${entries.length}`, entries[0]?.[1] ?? 0]);
    return entries;
  }

  function writeDict(place: RequestPlace): object {
    const entries = [...place.fields]
      .map(([name, field]) => [name, write(field)])
      .filter(([, value]) => value !== undefined);
    const extra = place.flags.get("extra");
    if (extra && atoms.has(extra) && holds(extra)) {
      let name = "extra";
      while (place.fields.has(name)) name += "_";
      const others = hiddenStrings(place, "strings");
      entries.push([name, others.length > 1 ? others : (others[0] ?? 0)]);
    }
    const nulls = hiddenStrings(place, "keys").map((key) => [key, null]);
    return Object.fromEntries([...nulls, ...writeEntries(place.hidden.get("entries")), ...entries]);
  }

  return write(request);
}
