import { DERIVED_FIELD } from "./native.js";
import { LEADING_TO } from "./reachability.js";
import { anyOf } from "./syntax.js";

/** A function that gives its argument if that is of one type, and otherwise that type's empty value. */
function typedRead(name: string, test: string, empty: string): string {
  return `${name}(value) := value if {\n\t${test}(value)\n} else := ${empty}`;
}

type GateField = readonly [key: string, test?: string];

/** A branch for each field, the commonest first. One with no test takes any value, and the others take null too. */
function fieldTest(name: string, fields: readonly GateField[]): string {
  const bodies = fields.map(([key, test]) => [`key == "${key}"`, ...(test ? [`${test}(value)`] : [])]);
  const nullable = fields.flatMap(([key, test]) => (test && key !== DERIVED_FIELD ? `"${key}"` : []));
  return anyOf(`${name}(key, value)`, [...bodies, ["value == null", `key in {${nullable.join(", ")}}`]]);
}

const REQUEST_FIELDS: readonly GateField[] = [
  ["tool"],
  ["args", "is_object"],
  ["trust", "is_string"],
  ["taint", "is_strings"],
  ["actor", "is_string"],
  ["context", "is_object"],
  ["data", "is_strings"],
  ["sessionFacts", "is_session_facts"],
  ["meta"],
];

const SESSION_FIELDS: readonly GateField[] = [
  ["now", "is_amount"],
  ["depth", "is_amount"],
  ["program", "is_string"],
  ["granted", "is_strings"],
  ["answers", "is_object"],
];

function requestGate(hasDerivedFacts: boolean): string {
  const fields = hasDerivedFacts ? [...REQUEST_FIELDS, [DERIVED_FIELD, "is_object"] as const] : REQUEST_FIELDS;
  return `# Only known fields, each of its type.
well_formed if {
	is_string(input.tool)
	every key, value in input {
		is_request_field(key, value)
	}
}

${fieldTest("is_request_field", fields)}

${fieldTest("is_session_field", SESSION_FIELDS)}

is_strings(value) if {
	is_array(value)
	every item in value {
		is_string(item)
	}
}

is_amount(value) if {
	is_number(value)
	value >= 0
	value <= 9007199254740992
}

is_session_facts(facts) if {
	is_object(facts)
	every key, value in facts {
		is_session_field(key, value)
	}
}`;
}

const FUNCTIONS = {
  arg: `# Null when absent: \`not f(input.args.x)\` would be undefined there, and its guard would not fire.
arg(name) := value if {
	value := input.args[name]
} else := null`,
  member: `# Null when absent, whatever the parent is.
member(parent, name) := value if {
	value := parent[name]
} else := null`,
  if_absent: `if_absent(name, absent, present) := present if {
	input.args[name] != null
} else := absent`,
  as_string: typedRead("as_string", "is_string", '""'),
  as_number: typedRead("as_number", "is_double", "0"),
  or_zero: typedRead("or_zero", "is_number", "0"),
  as_boolean: typedRead("as_boolean", "is_boolean", "false"),
  as_array: typedRead("as_array", "is_array", "[]"),
  as_object: typedRead("as_object", "is_object", "{}"),
  is_double: `# Within 2^53 of zero, where doubles still hold every whole number.
is_double(value) if {
	is_number(value)
	value >= -9007199254740992
	value <= 9007199254740992
}`,
  is_whole: `is_whole(value) if {
	is_double(value)
	floor(value) == value
}`,
  is_filled: `is_filled(value) if {
	value != null
	value != ""
	value != []
	value != {}
}`,
  sorted_keys: "sorted_keys(dict) := sort([key | some key, _ in as_object(dict)])",
  indices: "indices(list) := [index | some index, _ in list]",
  same_list: "same_list(left, right) if left == right",
  canonical: `# The declared name that the text spells, ASCII letter case aside. \`lower\` would fold other letters too.
canonical(text, names) := name if {
	name := names.exact[text]
} else := name if {
	name := names.folded[strings.replace_n(names.folding, text)]
} else := text`,
  matches: `# \`regex.match\` is undefined for a pattern that it cannot compile. That must stop the evaluation, not skip a guard.
matches(text, pattern) := found if {
	found := regex.match(pattern, text)
} else := conflict(pattern)

conflict(pattern) := true if is_string(pattern)

conflict(pattern) := false if is_string(pattern)`,
  leading_to: LEADING_TO,
  has_fact: `has_fact(name, type) if {
	type_name(input.${DERIVED_FIELD}[name]) == type
} else if {
	type == "any"
	type_name(input.${DERIVED_FIELD}[name])
}`,
};

export type LibraryFunction = keyof typeof FUNCTIONS;

const NEEDS: Partial<Record<LibraryFunction, LibraryFunction>> = {
  as_number: "is_double",
  is_whole: "is_double",
  sorted_keys: "as_object",
};

/** The fixed part of a program: the request gate, and the functions that it uses. */
export function libraryRules(used: ReadonlySet<LibraryFunction>, hasDerivedFacts: boolean): string[] {
  const needed = new Set([...used].flatMap((name) => [name, NEEDS[name]]));
  const functions = Object.entries(FUNCTIONS).filter(([name]) => needed.has(name as LibraryFunction));
  return [requestGate(hasDerivedFacts), ...functions.map(([, text]) => text)];
}
