import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder } from "./disk.js";
import { connect, isBusy, type SqliteConnection } from "./sqlite.js";

/**
 * A lock among processes that ends with its holder. Node has no such call, so it is the write lock of an empty
 * database.
 */
export class FileLock {
  readonly #file: string;
  #connection: SqliteConnection | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  async tryLock(): Promise<boolean> {
    try {
      if (this.#connection?.hasMoved()) this.close();
      if (!this.#connection) {
        makePrivateFolder(dirname(this.#file));
        // 0.1.0 locks by renaming this file, so without it a process of that version cannot write beside us.
        rmSync(join(dirname(this.#file), "free"), { force: true });
        this.#connection = await connect(this.#file);
        // Locking a file that has no first page takes five times as long.
        if (this.#connection.statement("PRAGMA page_count").get().page_count === 0)
          this.#connection.exec("PRAGMA user_version = 1");
      }
      this.#connection.run("BEGIN IMMEDIATE");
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
    this.#connection?.run("ROLLBACK");
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }
}
