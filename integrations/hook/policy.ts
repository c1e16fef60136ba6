import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { loadProgram } from "../../backends/typescript/load.js";
import { generateProgram } from "../../backends/typescript/program.js";
import { compile } from "../../compiler/index.js";
import { packageFolder } from "../../compiler/package-folder.js";
import { attempt } from "../../ir/attempt.js";
import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import { getOrInsert } from "../../ir/maps.js";
import { parseShellOnce } from "../../ir/parsers.js";
import { type Policy, takesProject } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import { decodeUtf8 } from "../../ir/utf8.js";
import type { ShellRecord } from "../../parsed/records.js";
import type { ToolCall } from "../../runtime/call.js";
import { noteCopy } from "../../runtime/exact-json.js";
import type { AgentCall } from "../agents/agent.js";
import { LinkedFolders } from "../local/linked-folders.js";
import { FoldingFolders, LocalFolders, resolvePaths } from "../local/paths.js";
import { withRealPaths } from "../local/shell-paths.js";
import { protectionFacts } from "../protection/index.js";
import { sourcesOf } from "../protection/manifest.js";
import type { Installation } from "../protection/own-files.js";

/** Where a call is made, and where the hook that judges it keeps its files. */
type CallPlace = Omit<Installation, "program"> & { readonly cwd: string; readonly home: string };

/** A manifest as it stood when it was read, and the engine for the call that was last prepared. */
export class HookPolicy implements Engine {
  readonly policy: Policy;
  /** Without it, the manifest has declared the agent's tools itself, and judges each call as it was sent. */
  readonly hasShell: boolean;
  /** `context.ahc` for the call that was last prepared. */
  protection!: Dict;
  readonly #sources: ReadonlyMap<string, Buffer>;
  readonly #links: LinkedFolders;
  readonly #program = packageFolder();
  #engine!: Engine;
  #readShell!: (line: string) => ShellRecord;

  private constructor(manifest: string, text = decodeUtf8(readFileSync(manifest), manifest)) {
    this.#sources = new Map(sourcesOf(manifest, text).map((source) => [source.name, Buffer.from(source.text)]));
    this.policy = compile(text, { file: manifest, selfProtection: true });
    this.hasShell = this.policy.tools.some(({ name }) => name === "Bash");
    this.#links = new LinkedFolders(this.policy);
  }

  /** `text` stands in for the manifest's file. */
  static async load(manifest: string, text?: string): Promise<HookPolicy> {
    const loaded = new HookPolicy(manifest, text);
    if (text === undefined && !loaded.isCurrent()) throw new Error(`${manifest} changed while it was being compiled`);
    const parseShell = (line: string): ShellRecord => loaded.#readShell(line);
    loaded.#engine = await loadProgram(generateProgram(loaded.policy), { parseShell });
    return loaded;
  }

  /** The manifest and what it includes. */
  get files(): string[] {
    return [...this.#sources.keys()];
  }

  /** By content, since an edit may keep a file's size and its time. */
  isCurrent(): boolean {
    return [...this.#sources].every(([path, bytes]) => attempt(() => readFileSync(path))?.equals(bytes));
  }

  /** The call to check. */
  prepare({ tool, args: given, workdir }: AgentCall, { cwd, home, ...own }: CallPlace): ToolCall {
    const project = takesProject(this.policy) ? own.project : undefined;
    const folders = new LocalFolders(workdir === undefined ? cwd : resolve(cwd, workdir), home, project);
    const { context } = folders;
    const lines = new Map<string, ShellRecord>();
    const readShell = (line: string): ShellRecord =>
      getOrInsert(lines, line, () => withRealPaths(parseShellOnce(line, context), folders, this.#links));
    const manifests = [...own.manifests.filter((file) => !this.#sources.has(file)), ...this.files];
    const host = { name: "hook", policy: this.policy, program: this.#program, ...own, manifests } as const;
    const args = resolvePaths(this.policy, tool, given, folders.argument);
    this.protection = protectionFacts(host, { tool, args: given }, folders, readShell);
    this.#readShell = readShell;
    const call = this.#links.respell({ tool, args, context }, folders);
    noteCopy(call.args, given);
    // `link/../file` names one file to the system and another to some tools, so both must pass.
    const folding = new FoldingFolders(context.cwd, context.home, context.project);
    const folded = resolvePaths(this.policy, tool, given, folding.argument);
    if (isDeepStrictEqual(args, folded)) return call;
    const { alternatives = [], ...other } = this.#links.respell({ tool, args: folded, context }, folders);
    return { ...call, alternatives: [...(call.alternatives ?? []), { args: other.args, context }, ...alternatives] };
  }

  decide(given: unknown): Decision {
    const request = given as Request;
    return this.#engine.decide({ ...request, context: { ...request.context, ahc: this.protection } });
  }
}
