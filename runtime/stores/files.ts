import { existsSync, readFileSync, unlinkSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { sha256 } from "../digest.js";
import { ifPresent, replaceFile } from "../files/disk.js";
import { withLock } from "../files/lock.js";
import type { Json } from "../state.js";
import { BufferedTransaction } from "./buffered.js";
import { inRange, type KeyRange, type Store, type Transaction } from "./store.js";
import { Tree, writeHeader } from "./tree.js";

/** Each file's new header, or null to remove it. Applying it twice does no harm. */
type Commit = [file: string, header: string | null][];

/** Session ids come from outside, so no part of one becomes a path. */
function fileName(space: string): string {
  return `${/^[a-z]+$/.test(space) ? space : `session-${sha256(JSON.stringify(space)).slice(0, 32)}`}.state`;
}

/** State in a private folder, shared safely by the processes of one machine. The folder is made on first use. */
export function fileStore(path: string): Store {
  const folder = resolve(path);
  const journal = join(folder, "journal");

  function apply(commit: Commit): void {
    for (const [name, header] of commit) {
      const file = join(folder, basename(name));
      if (header === null) ifPresent(() => unlinkSync(file));
      else writeHeader(file, header);
    }
  }

  /** A commit that spans files is written down first, so that the next holder of the lock can finish it. */
  function finishJournal(): void {
    apply(JSON.parse(readFileSync(journal, "utf8")));
    unlinkSync(journal);
  }

  function locked<T>(use: (treeOf: (space: string) => Tree) => T): T {
    return withLock(join(folder, "lock"), () => {
      if (existsSync(journal)) finishJournal();
      const trees = new Map<string, Tree>();
      const treeOf = (space: string): Tree => {
        const known = trees.get(space);
        if (known) return known;
        const tree = new Tree(join(folder, fileName(space)));
        try {
          tree.open();
        } catch (error) {
          tree.close();
          throw error;
        }
        trees.set(space, tree);
        return tree;
      };
      try {
        return use(treeOf);
      } finally {
        for (const tree of trees.values()) tree.close();
      }
    });
  }

  return {
    transact<T>(work: (transaction: Transaction) => T, confirm?: (result: T) => void): T {
      return locked((treeOf) => {
        const draft = new BufferedTransaction((space, key) => treeOf(space).get(key));
        const result = work(draft);
        const commit: Commit = [...draft.dropped].map((space) => [fileName(space), null]);
        for (const [space, changes] of draft.changes) commit.push([fileName(space), treeOf(space).stage(changes)]);
        confirm?.(result);
        if (commit.length > 1) {
          replaceFile(journal, JSON.stringify(commit));
          finishJournal();
        } else apply(commit);
        return result;
      });
    },
    async entries(space: string): Promise<[string, Json][]> {
      return locked((treeOf) => treeOf(space).entries());
    },
    async range(space: string, range: KeyRange): Promise<[string, Json][]> {
      return inRange(await this.entries(space), range);
    },
    read<T>(work: (transaction: Transaction) => T): T | Promise<T> {
      return this.transact(work);
    },
    async close(): Promise<void> {},
  };
}
