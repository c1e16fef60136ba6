import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, parse } from "node:path";
import { type Dict, isDict } from "../../ir/data.js";
import { decodeUtf8 } from "../../ir/utf8.js";
import { parseExactly } from "../../runtime/exact-json.js";
import { closeFacilities, type Facilities } from "../../runtime/facilities.js";
import { openState } from "../../runtime/folder.js";
import { type StateLocation, storeIn } from "../../runtime/location.js";
import { createRuntime, type Runtime } from "../../runtime/runtime.js";
import { DATABASE_NAME } from "../../runtime/stores/sqlite/database.js";
import type { Agent, HookEvent } from "../agents/agent.js";
import { AGENTS, DEFAULT_AGENT } from "../agents/index.js";
import { LocalFolders } from "../local/paths.js";
import { shellWord } from "../local/shell-word.js";
import { answerFor, callId, checkCall } from "./check.js";
import { Conversations } from "./conversations.js";
import { failureOf, type Invocation, type Outcome } from "./invocation.js";
import { HookPolicy } from "./policy.js";

interface OpenState {
  readonly facilities: Facilities;
  readonly conversations: Conversations;
  readonly runtimes: WeakMap<HookPolicy, Runtime>;
  /** Of the database that it has open. */
  inode?: number;
}

function parseEvent(input: Buffer): Dict {
  const text = decodeUtf8(input, "standard input").trim();
  let event: unknown;
  try {
    event = parseExactly(text);
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    throw new Error("the event on standard input is not JSON");
  }
  if (!isDict(event)) throw new Error("the event is not an object");
  return event;
}

function agentNamed(name = DEFAULT_AGENT): Agent {
  const agent = AGENTS.get(name);
  if (!agent) throw new Error(`there is no agent ${JSON.stringify(name)}. There are: ${[...AGENTS.keys()].join(", ")}`);
  return agent;
}

function foldersOf({ cwd, env }: Invocation, named = cwd): LocalFolders {
  if (!/^(?:[a-z]:)?[\\/]/i.test(named)) throw new Error("the event's cwd is not an absolute path");
  return new LocalFolders(named, (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir());
}

/** Handles the events of one store, one at a time: in the resident, or in a hook that has none. */
export class Handler {
  readonly #location: StateLocation;
  readonly #policies = new Map<string, HookPolicy>();
  #state: OpenState | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(location: StateLocation) {
    this.#location = location;
  }

  /** A hook that has stopped waiting decides by itself, so its event must not count here too. */
  handle(invocation: Invocation, input: Buffer, isAbandoned = (): boolean => false): Promise<Outcome> {
    const outcome = this.#queue.then(async () => {
      if (isAbandoned()) return { failure: "the hook has stopped waiting" };
      try {
        // So that `/proc/self/cwd` leads where it would for the tool.
        process.chdir(invocation.cwd);
        const agent = agentNamed(invocation.agent);
        const event = agent.readEvent(parseEvent(input));
        return { output: event ? await this.#answer(event, agent, invocation) : "" };
      } catch (error) {
        await this.#closeState();
        return failureOf(error);
      } finally {
        process.chdir(parse(invocation.cwd).root);
      }
    });
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  close(): Promise<void> {
    return this.#queue.then(() => this.#closeState());
  }

  async #answer(event: HookEvent, agent: Agent, invocation: Invocation): Promise<string> {
    const loaded = await this.#policyOf(invocation.manifest);
    const state = await this.#openState();
    const { policy } = loaded;
    const runtime = state.runtimes.get(loaded) ?? createRuntime({ policy, engine: loaded, ...state.facilities });
    state.runtimes.set(loaded, runtime);
    const session = await state.conversations.open(runtime, event, agent);
    state.inode ??= this.#inode();

    if (event.kind === "prompt") await session.hear(event.text);
    if (event.kind === "notification") await session.taint("notification", event.text);
    if (event.kind === "result") {
      const { tool, args, output, error } = event;
      await session.record({ id: callId(event) ?? "", tool, args }, { output, error });
    }
    if (event.kind !== "call") return "";
    const { folder, audit, redis } = this.#location;
    const call = loaded.prepare(event, foldersOf(invocation, event.cwd), { state: folder, audit, env: invocation.env });
    const check = await checkCall(session, policy, { ...call, id: callId(event) });
    state.conversations.noteCall(event.session);
    // The address of Redis may hold a password, and the model reads this.
    return agent.writeAnswer(answerFor(check, redis ? "--redis URL" : `--state ${shellWord(folder ?? "")}`));
  }

  async #policyOf(manifest: string): Promise<HookPolicy> {
    const known = this.#policies.get(manifest);
    const current = known?.isCurrent() ? known : await HookPolicy.load(manifest);
    this.#policies.set(manifest, current);
    return current;
  }

  /** A database that was removed or replaced goes on working for whoever has it open, and nobody else would see it. */
  async #openState(): Promise<OpenState> {
    if (this.#state && this.#state.inode !== this.#inode()) await this.#closeState();
    this.#state ??= {
      facilities: await openState(this.#location),
      conversations: new Conversations(this.#location),
      runtimes: new WeakMap(),
    };
    return this.#state;
  }

  #inode(): number | undefined {
    const { folder, redis } = this.#location;
    return folder && !redis
      ? statSync(join(storeIn(folder), DATABASE_NAME), { throwIfNoEntry: false })?.ino
      : undefined;
  }

  async #closeState(): Promise<void> {
    const closing = this.#state && closeFacilities(this.#state.facilities);
    this.#state = undefined;
    await closing?.catch(() => {});
  }
}
