import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";

/** An outside program that is installed on first use if the machine lacks it. */
export interface ExternalProgram {
  /** Its command. */
  readonly name: string;
  /** Its package on conda-forge, if that has another name. */
  readonly package?: string;
  /** The environment variable that may say where it is. */
  readonly variable: string;
  /** The version to install. One that the user supplies is taken as it is. */
  readonly version: string;
  /** Where a person can read how to install it. */
  readonly homepage: string;
  /** Writes the executable to `file`, where conda-forge is out of reach. */
  readonly fallback?: (file: string) => Promise<void>;
}

const WINDOWS = process.platform === "win32";

/** Where installed programs and other things that can be made again are kept. */
export function cacheFolder(): string {
  const { AHC_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return resolve(AHC_CACHE_DIR || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "ahc"));
}

/** The path of the program: from its variable, else from PATH, else from the cache, into which it is installed once. */
export async function findProgram(program: ExternalProgram): Promise<string> {
  const named = process.env[program.variable];
  if (!named) return onPath(program.name) ?? installed(program);
  const found = isExecutable(named) ? resolve(named) : onPath(named);
  if (!found) throw new Error(`${program.variable} is "${named}", which is not a program that can be run.`);
  return found;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function executableIn(folder: string, name: string): string {
  return resolve(folder, WINDOWS ? `${name}.exe` : name);
}

export function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => executableIn(folder, name)).find(isExecutable);
}

/** The path of the program in the cache, at its own version whatever is on PATH. */
export async function installed(program: ExternalProgram): Promise<string> {
  const prefix = join(cacheFolder(), "programs", `${program.name}-${program.version}`);
  const files = ["bin", "Library/bin"].map((folder) => executableIn(join(prefix, folder), program.name));
  // Written last, so that an install which was cut short is never taken for a whole one.
  const marker = join(prefix, ".complete");
  const ready = (): string | undefined => (existsSync(marker) ? files.find(isExecutable) : undefined);
  if (!ready()) {
    await mkdir(dirname(prefix), { recursive: true });
    const { lock } = await import("proper-lockfile");
    const retries = { retries: 2400, factor: 1, minTimeout: 250 };
    const release = await lock(prefix, { realpath: false, stale: 60_000, retries });
    try {
      if (!ready()) {
        await install(program, prefix, files);
        await writeFile(marker, "");
      }
    } finally {
      await release();
    }
  }
  return ready() as string;
}

async function install(program: ExternalProgram, prefix: string, files: readonly string[]): Promise<void> {
  const { name, version, variable, homepage, fallback } = program;
  const managers = ["micromamba", "conda"].flatMap((manager) => onPath(manager) ?? []);
  const ways = managers.map(
    (manager) => () => installFromCondaForge(manager, `${program.package ?? name}=${version}`, prefix),
  );
  if (fallback) ways.push(() => fallback(files[0] as string));
  const problems: string[] = [];
  for (const way of ways) {
    process.stderr.write(`Installing ${name} ${version} into ${prefix}\n`);
    try {
      await rm(prefix, { recursive: true, force: true });
      await way();
      if (files.some(isExecutable)) return;
      problems.push(`The package holds no ${name}.`);
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  const advice = `Install it (${homepage}), then put it on PATH or set ${variable} to its path.`;
  throw new Error([`The program ${name} was not found and could not be installed.`, ...problems, advice].join("\n"));
}

async function installFromCondaForge(manager: string, spec: string, prefix: string): Promise<void> {
  const options = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", spec];
  // Standard output may be carrying decisions, so the installer's goes to standard error.
  const [status] = await once(spawn(manager, options, { stdio: ["ignore", 2, 2] }), "close");
  if (status !== 0) throw new Error(`${manager} could not install ${spec} from conda-forge.`);
}
