import { homedir } from "node:os";
import { type Facilities, logEvent } from "../../runtime/facilities.js";
import type { StateLocation } from "../../runtime/location.js";
import { createRuntime, type Runtime } from "../../runtime/runtime.js";
import type { Agent, HookAnswer, HookEvent } from "../agents/agent.js";
import { AGENTS } from "../agents/index.js";
import { judgedCalls } from "../agents/tools.js";
import { PROBE_PREFIX } from "../local/marks.js";
import { defaultHookState } from "../local/places.js";
import { answerFor } from "./answer.js";
import { checkUse, digestOf, recordUse, type SessionGuard } from "./check.js";
import { Conversations } from "./conversations.js";
import type { Invocation } from "./invocation.js";
import { withOwnCounters } from "./own-counters.js";
import { HookPolicy } from "./policy.js";
import { Projects } from "./projects.js";
import { Repeats } from "./repeats.js";

const PASS: HookAnswer = { verdict: "allow" };
const ABSOLUTE = /^(?:[a-z]:)?[\\/]/i;

interface Loaded {
  readonly policy: HookPolicy;
  readonly runtime: Runtime;
  /** For the calls that `ahc doctor` makes up, which are audited and are no part of history. */
  readonly probeRuntime: Runtime;
}

/** Gives the events of one open store to the sessions and manifests that they belong to. */
export class HookJudge {
  readonly facilities: Facilities;
  readonly #location: StateLocation;
  readonly #projects: Projects;
  readonly #conversations: Conversations;
  readonly #repeats = new Repeats();
  readonly #loaded = new Map<string, Loaded>();

  constructor(location: StateLocation, facilities: Facilities) {
    this.facilities = facilities;
    this.#location = location;
    this.#projects = new Projects(location);
    this.#conversations = new Conversations(location);
  }

  /** `sender` is the name of the agent. Throws on a fault. */
  async answer(event: HookEvent, sender: string, invocation: Invocation): Promise<HookAnswer> {
    const { env, observes } = invocation;
    const { cwd = invocation.cwd, start = cwd } = event;
    if (!ABSOLUTE.test(cwd)) throw new Error("the event's cwd is not an absolute path");
    const home = (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
    const agent = AGENTS.get(sender) as Agent;
    const { root, manifests } = this.#projects.find({ agent: sender, session: event.session, start, home }, invocation);
    const loaded = await Promise.all(manifests.map(({ manifest }) => this.#load(manifest)));
    const { folder: state, audit } = this.#location;
    const files = loaded.flatMap(({ policy }) => policy.files);
    const place = { cwd, home, project: root, manifests: files, state, audit, env };

    const sent = "calls" in event ? event.calls : [];
    const judged = sent.flatMap(judgedCalls);
    const ids = manifests.map(({ ending }) => event.session + ending);
    const guards: SessionGuard[] = [];
    for (const [index, { policy, ...runtimes }] of loaded.entries()) {
      const runtime = event.session.startsWith(PROBE_PREFIX) ? runtimes.probeRuntime : runtimes.runtime;
      const session = await this.#conversations.open(runtime, { ...event, session: ids[index] as string }, agent);
      const calls = policy.hasShell ? judged : sent;
      guards.push({ runtime, session, calls, prepare: (call) => policy.prepare(call, place) });
      if (event.kind === "notification") await session.taint("notification", event.text);
      if (event.kind === "prompt") await session.hear(event.text);
      if (event.kind === "prompt" && event.attachments?.length) await session.taint("attachment", event.attachments);
    }
    if (event.kind !== "call" && event.kind !== "result") return PASS;

    const calls = [...new Set(guards.flatMap((guard) => guard.calls))];
    const digest = digestOf({ ...event, calls });
    const use = { ...event, calls, digest, guards, store: this.facilities.store };
    const same = JSON.stringify([event.kind, event.session, event.id, digest, cwd, manifests, observes]);
    const hook = JSON.stringify([invocation.agent, invocation.manifest, invocation.isUsers]);
    return this.#repeats.once(same, hook, async () => {
      if (event.kind === "result") return recordUse(use, { output: event.output, error: event.error }).then(() => PASS);
      const findings = await checkUse(use, agent.canAsk || observes, observes);
      for (const id of ids) this.#conversations.noteCall(id);
      if (!observes) return answerFor(findings, event.calls.length > 1, this.#location);
      for (const { id: call, verdict, reason, rule } of findings.map(({ check }) => check)) {
        if (verdict === "allow") continue;
        await logEvent(this.facilities, "unenforced", { session: event.session, call, verdict, reason, rule });
      }
      return PASS;
    });
  }

  async #load(manifest: string): Promise<Loaded> {
    const known = this.#loaded.get(manifest);
    if (known?.policy.isCurrent()) return known;
    const policy = await HookPolicy.load(manifest);
    // Who names a store chooses what shares it.
    const counted =
      this.#location.folder === defaultHookState() ? withOwnCounters(policy.policy, manifest) : policy.policy;
    const options = { policy: counted, engine: policy, ...this.facilities };
    const loaded = {
      policy,
      runtime: createRuntime(options),
      probeRuntime: createRuntime({ ...options, history: false }),
    };
    this.#loaded.set(manifest, loaded);
    return loaded;
  }
}
