import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder } from "./disk.js";
import { type DatabaseFile, isBusy, openDatabaseFile } from "./sqlite.js";

/**
 * A lock among processes that ends with its holder. Node has no such call, so it is the write lock of an empty
 * database.
 */
export class FileLock {
  readonly #file: string;
  #database: DatabaseFile | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  async tryLock(): Promise<boolean> {
    try {
      if (this.#database?.hasMoved()) this.close();
      if (!this.#database) {
        makePrivateFolder(dirname(this.#file));
        // 0.1.0 locks by renaming this file, so without it a process of that version cannot write beside us.
        rmSync(join(dirname(this.#file), "free"), { force: true });
        this.#database = await openDatabaseFile(this.#file);
        const { connection } = this.#database;
        // Locking a file that has no first page takes five times as long.
        if (connection.prepare("PRAGMA page_count").get().page_count === 0) connection.exec("PRAGMA user_version = 1");
      }
      this.#database.connection.exec("BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      this.close();
      throw new Error(
        `The lock ${this.#file} cannot be taken: ${(error as Error).message}. It holds no data, and may be removed.`,
        { cause: error },
      );
    }
  }

  unlock(): void {
    this.#database?.connection.exec("ROLLBACK");
  }

  close(): void {
    this.#database?.connection.close();
    this.#database = undefined;
  }
}
