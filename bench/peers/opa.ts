import { loadPolicy } from "@open-policy-agent/opa-wasm";
import { compileToWasm } from "../../backends/rego/compile.js";
import { CAPABILITIES, type Condition, type WorkloadTool } from "../workload.js";
import { json, type PeerDecide } from "./peer.js";

const COMMON = `package ahc

default decision := "deny"

decision := outcome[input.tool] if well_formed

well_formed if {
	is_string(input.tool)
	every key, value in input { valid_field(key, value) }
}

valid_field("tool", _)
valid_field("meta", _)
valid_field(key, value) if { key in {"args", "context", "sessionFacts"}; is_object(value) }
valid_field(key, value) if { key in {"trust", "actor"}; is_string(value) }
valid_field("taint", value) if { is_array(value); every item in value { is_string(item) } }
valid_field("data", [])

capabilities := ${json(CAPABILITIES)}

held := capabilities[lower(object.get(input, "trust", "untrusted"))] if not input.actor

clean if count(object.get(input, "taint", [])) == 0

is_str(value) if is_string(value)
is_bool(value) if is_boolean(value)
is_int(value) if { is_number(value); value == floor(value) }

verdict(true) := "ask"
verdict(false) := "allow"
`;

/** The condition and its opposite. */
function comparisons(condition: Condition): [fires: string, passes: string] {
  const value = `input.args.${condition.param}`;
  const both = (test: string): [string, string] => [test, `not ${test}`];
  switch (condition.test) {
    case "above":
      return [`${value} > ${condition.limit}`, `${value} <= ${condition.limit}`];
    case "notAmong": {
      const among = `${value} in {${condition.values.map((allowed) => json(allowed)).join(", ")}}`;
      return [`(${among}) == false`, among];
    }
    case "startsWith":
    case "contains":
      return both(`${condition.test.toLowerCase()}(${value}, ${json(condition.text)})`);
    case "lacksSuffix": {
      const ends = `endswith(${value}, ${json(condition.text)})`;
      return [`${ends} == false`, ends];
    }
    case "isSet":
      return both(value);
  }
}

const SAMPLES = { str: '""', int: "0", bool: "false" };

function rule({ name, params, capability, rules }: WorkloadTool): string {
  const ask = rules.find(({ verdict }) => verdict === "ask");
  const body = [
    ...params.map(({ name, type, required }) =>
      required
        ? `is_${type}(input.args.${name})`
        : `is_${type}(object.get(input.args, ${json(name)}, ${SAMPLES[type]}))`,
    ),
    `count(object.keys(input.args) - {${params.map((param) => json(param.name)).join(", ")}}) == 0`,
    `${json(capability)} in held`,
    "clean",
    ...rules.filter((other) => other !== ask).map(({ condition }) => comparisons(condition)[1]),
  ];
  return `outcome[${json(name)}] := ${ask ? `verdict(${comparisons(ask.condition)[0]})` : '"allow"'} if {\n\t${body.join("\n\t")}\n}\n`;
}

/** A rule a tool, keyed by its name so that Wasm goes straight to it, called through `evaluate`. */
export default async function opa(tools: readonly WorkloadTool[]): Promise<PeerDecide> {
  const policy = await loadPolicy(await compileToWasm([COMMON, ...tools.map(rule)].join("\n")));
  return (request) => policy.evaluate(request)[0].result;
}
