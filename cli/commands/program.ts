import { parse } from "node:path";
import type { Command, Option } from "commander";
import { MOMENT_HINT, parseMoment, parseWindow } from "../../compiler/check/time.js";
import { ProgramDesk } from "../../programs/registry/desk.js";
import { type Listed, listPrograms, showProgram } from "../../programs/registry/listing.js";
import { ProgramRefused } from "../../programs/registry/registry.js";
import { publicKey } from "../../programs/registry/signature.js";
import { ApprovalRefused, type Store } from "../../runtime/index.js";
import { programToLines } from "../../toolchain/programs/text.js";
import { readProgram } from "../../toolchain/programs/upstream.js";
import { renderTable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf, withOptions } from "../command.js";
import { CREDENTIAL_FILE, readCredential } from "../credential.js";
import { findingIf } from "../failure.js";
import { readText } from "../manifest.js";
import { printResult } from "../print.js";
import { RUN_COMMANDS } from "../program-runs.js";
import { openRegistry, REGISTRY_OPTIONS, type RegistryOptions } from "../registry.js";
import { operate, type StateOptions, withStateOptions } from "../state.js";

const PROPOSE = [
  option("--name <name>", "its name (default: the file's)"),
  option("--description <text>", "what it does"),
  option("--tool <names...>", "all that it may call (default: the tools that its code names)"),
  option("--steps-json <file>", "Agent Hypervisor's list of {tool, params}, in place of code"),
  option("--force", "replace a program of that name, with its reviews and signature"),
];
const JUDGE = [
  CREDENTIAL_FILE,
  option("--digest <digest>", "refuse unless it is still the program that `show` gave this digest for"),
  option("--note <text>", "a remark to keep with it"),
];
const ACCEPT = [...JUDGE, option("--expires <when>", "a date, or a span such as 90d")];
type Options = ValuesOf<typeof PROPOSE | typeof ACCEPT> & RegistryOptions & StateOptions;

const refused = findingIf(ProgramRefused, ApprovalRefused);
const print = (listed: Listed, options: Options): void => printResult(listed, programToLines, options);

/** A store, where one is named, also knows of revocations that the folder has lost. */
function withStore(options: Options, work: (store?: Store) => Promise<void>): Promise<void> {
  return options.state || options.redis ? operate(options, ({ store }) => work(store)) : work();
}

async function propose(given: string | undefined, options: Options): Promise<void> {
  const file = given ?? options.stepsJson;
  if (file === undefined) throw new Error("name the program's file");
  const { registry, policy } = openRegistry(options);
  const { name = parse(file).name, description, tool: tools, force } = options;
  const { code } = readProgram(readText(file), file);
  registry.propose({ name, code, description, tools }, { replace: force });
  print(await showProgram(registry, name, { policy }), options);
}

function list(options: Options): Promise<void> {
  const { registry, policy } = openRegistry(options);
  return withStore(options, async (store) => {
    const all = await listPrograms(registry, { policy, store });
    const rows = all.map((one) => [one.name, one.status, "problem" in one ? one.problem : one.tools.join(", ")]);
    if (options.json) console.log(JSON.stringify(all));
    else console.log(all.length > 0 ? renderTable([["program", "status", "tools"], ...rows]) : "There is no program.");
  });
}

function show(name: string, options: Options): Promise<void> {
  const { registry, policy } = openRegistry(options);
  const work = async (store?: Store): Promise<void> =>
    print(await showProgram(registry, name, { policy, store }), options);
  return withStore(options, work).catch(refused);
}

function expiry(text: string): Date {
  const span = parseWindow(text);
  const seconds = span === undefined ? parseMoment(text) : Date.now() / 1000 + span;
  if (seconds === undefined) throw new Error(`--expires takes a span such as 90d, or a moment: ${MOMENT_HINT}`);
  return new Date(seconds * 1000);
}

function atDesk(verb: "review" | "accept" | "close"): (name: string, options: Options) => Promise<void> {
  return (name, options) => {
    const { registry, policy } = openRegistry(options);
    const { credentialFile, note, digest } = options;
    const credential = readCredential(credentialFile);
    if (!credential)
      throw new Error("this needs an approver's credential: --credential-file or AHC_APPROVER_CREDENTIAL");
    const expires = options.expires === undefined ? undefined : expiry(options.expires);
    return operate(options, async (facilities) => {
      await new ProgramDesk(registry, facilities, policy)[verb](name, { credential, note, digest, expires });
      print(await showProgram(registry, name, { policy, store: facilities.store }), options);
    }).catch(refused);
  };
}

export const command = defineCommand("program").description("Turn routine work into reviewed, signed programs.");
const subcommand = (usage: string, description: string, options: readonly Option[] = []): Command =>
  withOptions(command.command(usage).description(description), [...REGISTRY_OPTIONS, ...options]);
const act = (verb: string, description: string, options: readonly Option[] = JUDGE): Command =>
  withStateOptions(subcommand(`${verb} <name>`, description, options));

for (const each of RUN_COMMANDS) command.addCommand(each);
subcommand("propose [file]", "Add a program to the registry, for review.", PROPOSE).action((file, options) =>
  propose(file, options).catch(refused),
);
withStateOptions(subcommand("list", "Show the status of each program.")).action(list);
act("show", "Show a program, with its tools and reviews.", []).action(show);
act("review", "Agree to a program as it now is.").action(atDesk("review"));
act("accept", "Sign a reviewed program, so that it runs by name.", ACCEPT).action(atDesk("accept"));
act("reject", "Turn down a program, or revoke one that was accepted.").alias("revoke").action(atDesk("close"));
command
  .command("key")
  .description("Print your public key, for programs.keys in the manifest.")
  .action(() => console.log(publicKey()));
