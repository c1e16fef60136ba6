import { statSync } from "node:fs";
import { join, parse } from "node:path";
import pLimit from "p-limit";
import { type Dict, isDict } from "../../ir/data.js";
import { decodeUtf8 } from "../../ir/utf8.js";
import { parseIfJson } from "../../runtime/exact-json.js";
import { closeFacilities } from "../../runtime/facilities.js";
import { openState } from "../../runtime/folder.js";
import { type StateLocation, storeIn } from "../../runtime/location.js";
import { DATABASE_NAME } from "../../runtime/stores/sqlite/database.js";
import type { Agent } from "../agents/agent.js";
import { AGENTS, senderOf } from "../agents/index.js";
import { failureOf, type HookOutcome, type Invocation } from "./invocation.js";
import { HookJudge } from "./judge.js";

const OBSERVING = "ahc is only observing: it logs what it would stop, and nothing is enforced.";

const printed = (answer: Dict | undefined): HookOutcome => ({ output: answer ? `${JSON.stringify(answer)}\n` : "" });

function parseEvent(input: Buffer): Dict {
  const text = decodeUtf8(input, "standard input").trim();
  const event = parseIfJson(text);
  // The parser's own message quotes the input, which may hold a secret.
  if (event === undefined) throw new Error("the event on standard input is not JSON");
  if (!isDict(event)) throw new Error("the event is not an object");
  return event;
}

/** Handles the events of one store, one at a time: in the resident, or in a process of its own. */
export class Handler {
  readonly #location: StateLocation;
  #judge: HookJudge | undefined;
  /** Of the database that the judge has open. */
  #openInode: number | undefined;
  readonly #inTurn = pLimit(1);

  constructor(location: StateLocation) {
    this.#location = location;
  }

  /** A hook that has stopped waiting decides by itself, so its event must not count here too. */
  handle(invocation: Invocation, input: Buffer, isAbandoned = (): boolean => false): Promise<HookOutcome> {
    return this.#inTurn(async () => {
      if (isAbandoned()) return { failure: "the hook has stopped waiting" };
      try {
        // So that `/proc/self/cwd` leads where it would for the tool.
        process.chdir(invocation.cwd);
        return await this.#answer(parseEvent(input), invocation);
      } catch (error) {
        await this.#closeState();
        return failureOf(error);
      } finally {
        process.chdir(parse(invocation.cwd).root);
      }
    });
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#closeState());
  }

  async #answer(sent: Dict, invocation: Invocation): Promise<HookOutcome> {
    const name = senderOf(sent, invocation.agent);
    const agent = AGENTS.get(name) as Agent;
    const event = agent.readEvent(sent, invocation.env);
    if (!event) return printed(agent.writePass?.(undefined));
    const answer = await (await this.#openState()).answer(event, name, invocation);
    this.#openInode ??= this.#inode();
    if (invocation.observes && event.kind === "start") return printed(agent.writeNotice(OBSERVING));
    return printed(
      answer.verdict === "allow" ? agent.writePass?.(event.kind, answer.note) : agent.writeStop(answer, sent),
    );
  }

  /** A database that was removed or replaced goes on working for whoever has it open, and nobody else would see it. */
  async #openState(): Promise<HookJudge> {
    if (this.#judge && this.#openInode !== this.#inode()) await this.#closeState();
    this.#judge ??= new HookJudge(this.#location, await openState(this.#location));
    return this.#judge;
  }

  #inode(): number | undefined {
    const { folder, redis } = this.#location;
    return folder && !redis
      ? statSync(join(storeIn(folder), DATABASE_NAME), { throwIfNoEntry: false })?.ino
      : undefined;
  }

  async #closeState(): Promise<void> {
    const closing = this.#judge && closeFacilities(this.#judge.facilities);
    this.#judge = this.#openInode = undefined;
    await closing?.catch(() => {});
  }
}
