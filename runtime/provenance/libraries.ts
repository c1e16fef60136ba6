import { createRequire } from "node:module";

// A hook starts a process for every call, and most calls need neither of these, so each loads on first use.

function lazily<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= createRequire(import.meta.url)(name) as Library);
}

export const tldts = lazily<typeof import("tldts")>("tldts");
export const yaml = lazily<typeof import("js-yaml")>("js-yaml");
