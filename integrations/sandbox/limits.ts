import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import type { SandboxSettings } from "../../ir/policy.js";
import { registryOf } from "../../programs/registry/places.js";
import { Registry } from "../../programs/registry/registry.js";
import { LocalFolders } from "../local/paths.js";
import { type Installation, OwnFiles } from "../protection/own-files.js";

/** Hidden unless the section says outright that the program may write them. */
const CREDENTIALS = [
  ".ssh",
  ".aws",
  ".azure",
  ".gnupg",
  ".kube",
  ".docker",
  ".netrc",
  ".git-credentials",
  ".config/gcloud",
  ".config/gh",
];

/** The section in the terms of the sandbox's library. Nothing in it can open the guard's own files. */
export function limitsOf(section: SandboxSettings, installation: Installation, scratch: string): SandboxRuntimeConfig {
  const { writable = ["."], unreadable = [], hosts = [] } = section;
  const start = dirname(installation.manifests.at(-1) as string);
  const placed = (path: string): string => resolve(start, path.replace(/^~(?=\/|$)/, homedir));
  const folders = new LocalFolders(process.cwd(), homedir());
  const own = new OwnFiles(installation, folders).all;
  // Git would take a hidden registry for deleted, so only the users' data in it is hidden.
  const registry = new Registry(registryOf(installation.manifests.at(-1) as string, installation.policy));
  const isRegistry = (path: string): boolean => folders.resolve(path) === folders.resolve(registry.folder);
  const closed = own.filter(
    ({ kind, path }) => !["manifest", "settings", "program"].includes(kind) && !isRegistry(path),
  );
  const heads = own.filter(({ isLog }) => isLog).map(({ path }) => `${path}.head`);
  const opened = writable.map(placed);
  const credentials = CREDENTIALS.map((name) => resolve(homedir(), name)).filter((path) => !opened.includes(path));
  return {
    network: { allowedDomains: [...hosts], deniedDomains: [] },
    filesystem: {
      allowWrite: [...opened, scratch],
      denyWrite: [...own.map(({ path }) => path), ...heads],
      denyRead: [
        ...credentials,
        ...unreadable.map(placed),
        ...closed.map(({ path }) => path),
        ...registry.exampleFiles(),
      ],
    },
  };
}
