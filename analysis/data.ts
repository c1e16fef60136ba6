import type { Kind, ParseShape, Type } from "../ir/expression.js";
import { numberTerm } from "./numbers.js";
import type { RequestPlace, Slot } from "./place.js";
import { type Formula, NO, Unsupported, YES } from "./script.js";
import {
  always,
  constant,
  dataAt,
  either,
  type SmtTerm,
  type SmtValue,
  type TermOf,
  textOf,
  textTerm,
  truth,
} from "./terms.js";
import { oneOf } from "./text/tests.js";
import { relate, testText } from "./texts.js";

// The operators on JSON whose kind is not known yet.

type Data = TermOf<"data">;

const PATHS = { items: { as: "path" } } as const;
const LOCATIONS = [
  { name: "paths", shape: PATHS },
  { name: "writes", shape: PATHS },
  { name: "urls", shape: { items: { as: "url" } } },
] as const;
/** A line's record is taken to be any such data. Only a replay says whether a line has it. */
const SHELL_RECORD: ParseShape = {
  fields: [
    { name: "downloads", shape: PATHS },
    { name: "scripts", shape: PATHS },
    {
      name: "commands",
      shape: { items: { fields: [...LOCATIONS, { name: "fedBy", shape: { items: { fields: LOCATIONS } } }] } },
    },
  ],
};

export function emptyOf(type: Type): SmtValue {
  return always(
    constant(typeof type === "object" ? [] : { data: undefined, string: "", number: 0, bool: false }[type]),
  );
}

export function truthTerm(formula: Formula): SmtTerm {
  return formula === YES || formula === NO ? constant(formula === YES) : { kind: "truth", key: formula.smt, formula };
}

export function isPresent({ place, shape }: Data): Formula {
  if (!shape) return place.has;
  if (!("as" in shape)) return place.is("items" in shape ? "list" : "dict");
  const isString = place.is("string");
  if (shape.as === "time") return place.flag(`time ${shape.zone}`);
  if (shape.as === "shell" || (place.typed && place.written === undefined)) return isString;
  const reading = place.reading(shape.as, shape.base);
  const { script } = place;
  // Paths that a condition writes out all parse if their start is known.
  const key = place.written === undefined ? reading.key : JSON.stringify([/^[/~]?/.exec(place.written)?.[0], shape]);
  return script.all([isString, script.once(`${key} parses`, () => script.flag({ kind: "parses", reading }))]);
}

/** The list of a map's keys. */
export function entriesOf(map: RequestPlace): RequestPlace {
  const known = map.hidden.get("entries");
  if (known) return known;
  const [{ script }, keys] = [map, map.part("entries")];
  script.implies(keys.hasItems(), map.is("dict"));
  const textAt = ({ place }: Slot): SmtTerm => textTerm(textOf(place.reading()));
  keys.forEachSlot((slot) => {
    for (const other of keys.slots.slice(0, keys.slots.indexOf(slot)))
      script.implies(slot.present, script.not(relate(script, "equals", textAt(other), textAt(slot))));
  });
  return keys;
}

/** What a map holds under one of those keys. */
export function memberAt(key: RequestPlace): RequestPlace {
  return key.part("member", false);
}

export function isWhollyParsed(place: RequestPlace, shape: ParseShape): Formula {
  const { script } = place;
  const data = dataAt(place, shape);
  const fails = (part: RequestPlace, as: ParseShape): Formula => script.not(isWhollyParsed(part, as));
  const inner =
    "items" in shape
      ? [script.not(place.some(`fails ${data.key}`, (item) => fails(item, shape.items)))]
      : "fields" in shape
        ? shape.fields.map((field) => isWhollyParsed(place.field(field.name), field.shape))
        : "values" in shape
          ? [script.not(entriesOf(place).some(`fails ${data.key}`, (key) => fails(memberAt(key), shape.values)))]
          : [];
  return script.any([script.not(place.has), script.all([isPresent(data), ...inner])]);
}

function secondsAt(place: RequestPlace, zone: string | undefined): RequestPlace {
  const isNew = !place.hidden.has(`time ${zone}`);
  const seconds = place.part(`time ${zone}`);
  // A year has four digits, and an offset is less than two days.
  if (isNew) place.script.assert(`(< (- 62167392000.0) ${seconds.number("value")} 253402473600.0)`);
  if (isNew) place.script.assert(`(=> ${place.script.whole.smt} (<= 0.0 ${seconds.number("value")} 250000000000.0))`);
  return seconds;
}

export function asType(data: Data, type: Type): SmtValue {
  const { place, shape } = data;
  if (type === "data") return always(data);
  if (typeof type === "object") {
    if (shape && !("items" in shape)) return emptyOf(type);
    const key = `${data.key} as ${JSON.stringify(type)}`;
    return always({ kind: "items", key, place, shape: shape?.items, item: type.list });
  }
  if (shape && "as" in shape && shape.as === "time" && type === "number")
    return either(place.script, isPresent(data), asType(dataAt(secondsAt(place, shape.zone)), type), emptyOf(type));
  if (shape) return emptyOf(type);
  if (type === "bool") return always(truthTerm(place.flag("true")));
  if (type === "number") return always(numberTerm(place.number("value"), { values: [place] }));
  return either(place.script, place.is("string"), always(textTerm(textOf(place.reading()))), emptyOf(type));
}

export function fieldOf(data: Data, name: string, type: Type): SmtValue {
  const { place, shape } = data;
  if (!shape || "fields" in shape)
    return asType(dataAt(place.field(name), shape?.fields.find((field) => field.name === name)?.shape), type);
  if ("values" in shape) return asType(dataAt(place.field(name), shape.values), type);
  if ("items" in shape || shape.as === "time") return emptyOf(type);
  const attribute =
    shape.as !== "shell"
      ? always(textTerm(textOf(place.reading(shape.as, shape.base), name)))
      : name === "text"
        ? asType(dataAt(place), type)
        : fieldOf(dataAt(place.part("shell"), SHELL_RECORD), name, type);
  return either(place.script, isPresent(data), attribute, emptyOf(type));
}

/** The place of data as it was sent. */
export function sentPlace(term: SmtTerm): RequestPlace {
  if ((term.kind === "data" || term.kind === "items") && !term.shape) return term.place;
  throw new Unsupported("it tests the form of a computed value");
}

export function isOfKind(place: RequestPlace, kind: Kind): Formula {
  if (kind !== "int") return place.is(kind);
  const { script } = place;
  place.isWhole = script.arithmetic(`(is_int ${place.number("value")})`, {
    kind: "arithmetic",
    of: { values: [place] },
  });
  return script.all([place.is("number"), place.isWhole]);
}

export function isClosed(place: RequestPlace, keys: readonly string[]): Formula {
  const { script } = place;
  for (const key of keys) place.field(key);
  const allowed = new Set(keys);
  return script.once(`${place.name} closed ${JSON.stringify(keys.toSorted())}`, () =>
    script.defer(() => {
      const others = place.members().flatMap(([name, field]) => (allowed.has(name) ? [] : field.has));
      return script.not(script.any([place.flag("extra"), ...others]));
    }),
  );
}

export function isFilled(place: RequestPlace): Formula {
  const { script } = place;
  return script.once(`${place.name} filled`, () =>
    script.defer(() => {
      const members = [
        place.flag("extra"),
        place.part("keys").hasItems(),
        ...place.members().map(([, { has }]) => has),
      ];
      const empties = [
        script.all([place.is("string"), testText(script, textOf(place.reading()), oneOf([""]))]),
        script.all([place.is("list"), script.not(place.hasItems())]),
        script.all([place.is("dict"), script.not(script.any(members))]),
      ];
      return script.all([place.has, script.not(script.any(empties))]);
    }),
  );
}

/** Whether some string in the data meets `body`. `withKeys` counts the keys of the outermost dict too. */
export function someString(
  place: RequestPlace,
  withKeys: boolean,
  key: string,
  body: (item: SmtValue) => Formula,
): Formula {
  const { script } = place;
  const ofText = (at: RequestPlace): Formula => body(always(textTerm(textOf(at.reading()))));
  return script.once(`${place.name} strings ${withKeys} ${key}`, () => {
    const itself = script.all([place.is("string"), ofText(place)]);
    return script.defer(() => {
      const ofFields = place
        .members()
        .flatMap(([name, field]) => [
          someString(field, true, key, body),
          withKeys ? script.all([field.has, body(always(constant(name)))]) : NO,
        ]);
      const hasSlots = place.slots.length > 0;
      const ofSlots = hasSlots ? place.some(`strings ${key}`, (item) => someString(item, true, key, body)) : NO;
      const mayHoldOthers = script.any([place.flag("extra"), script.all([truth(!hasSlots), place.hasItems()])]);
      const ofOthers = script.all([mayHoldOthers, place.part("strings").some(key, ofText)]);
      const ofKeys = withKeys ? script.all([place.is("dict"), place.part("keys").some(key, ofText)]) : NO;
      return script.any([itself, ...ofFields, ofSlots, ofOthers, ofKeys]);
    });
  });
}
