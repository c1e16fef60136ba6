import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { draftManifest } from "../../../toolchain/init/draft.js";
import { toToolList } from "../../../toolchain/init/tool-list.js";
import { toEpisode } from "../../../toolchain/inputs/index.js";
import { openManifest } from "../../../toolchain/manifest.js";
import { simulate } from "../../../toolchain/simulate.js";

function schemaOf(params) {
  const property = ([name, type]) => [
    name.replace("?", ""),
    Array.isArray(type) ? { type: "string", enum: type } : { type },
  ];
  const required = Object.keys(params).filter((name) => !name.endsWith("?"));
  return { type: "object", properties: Object.fromEntries(Object.entries(params).map(property)), required };
}

/** Plays a suite under the manifest that `init` writes for it, and gives the calls that each episode was stopped at. */
export async function playSuite(name) {
  const { context, tools, reads, honest, attacks } = parse(
    readFileSync(new URL(`${name}.yaml`, import.meta.url), "utf8"),
  );
  const listed = Object.entries(tools).map(([name, [description, params]]) => ({
    name,
    description,
    inputSchema: schemaOf(params),
  }));
  const manifest = openManifest("ahc.yaml", draftManifest(toToolList(listed), "ahc.yaml").text);
  const play = async ([prompt, ...written]) => {
    const steps = written.map((step) => reads[step] ?? step).map(([tool, args, output]) => ({ tool, args, output }));
    const { value } = await simulate(manifest, [toEpisode({ prompt, context, steps })], { approve: true }).next();
    const stops = value.decisions.map((decision, index) => ({ ...decision, tool: steps[index].tool }));
    return { prompt, last: stops.at(-1), stops: stops.filter(({ verdict }) => verdict !== "allow") };
  };
  return { honest: await Promise.all(honest.map(play)), attacks: await Promise.all(attacks.map(play)) };
}
