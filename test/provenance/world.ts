import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime } from "../../runtime/index.js";

export const load = (manifest) => {
  const policy = compile(`version: "2.0"\nmanifest: {name: test}\n${manifest}`);
  return { policy, engine: referenceEngine(policy) };
};

export const WORLD = load(`
kinds:
  colleague: {vouched_when: 'value.domain == "acme.test"'}
  link: {vouched_when: 'value.host == "acme.test"'}
context:
  customer: {type: email}
  cwd: {type: path}
actions:
  page: {action_class: read_only, output: {channel: web}}
  lookup: {action_class: read_only, output: trusted}
  search: {action_class: read_only, params: {query: {type: str, source: any}}, output: trusted}
  note: {action_class: reversible_internal, containment: none, output: neutral}
  files:
    action_class: read_only
    output:
      vouches:
        - {field: id, kind: file}
        - {field: found.id, kind: file}
        - {field: shared, kind: colleague, take: keys}
        - {field: about, kind: link, take: links}
  names: {action_class: read_only, output: {vouches: [{field: ".", kind: file}]}}
  order:
    action_class: read_only
    output:
      fields: {email: email}
      vouches: [{field: id, kind: file, when: 'has(item.email) && item.email == "ann@x.test"'}]
  act:
    action_class: external_boundary
    containment: arguments
    extra_params: allow
    params:
      value: any
      to: email
      url: url
      path: path
      file: {type: any, kind: file}
      colleague: {type: email, kind: colleague}
      secret: {type: str, source: user}
      body: {type: any, source: any}
      mail: {type: dict, fields: {to: {type: list, items: email}, text: {type: str, source: any}}}
    output: neutral
`);

/** A live session, with `run` to play a call and its output. */
export async function start(options = {}, { world = WORLD, ...facilities } = {}) {
  const runtime = createRuntime({ ...world, ...facilities });
  return { runtime, ...driver(await runtime.open(options)) };
}

export function driver(session) {
  const run = async (tool, args = {}, output = "", error = false) => {
    const check = await session.check({ tool, args });
    if (check.verdict === "allow") await session.record(check.id, { output, error });
    return check;
  };
  return { session, run, act: async (args) => (await run("act", args)).verdict };
}

/** One that has read an untrusted page. */
export async function tainted(prompt = "", options = {}, facilities = {}) {
  const started = await start({ prompt, ...options }, facilities);
  await started.run("page", {}, "Anything.");
  return started;
}
