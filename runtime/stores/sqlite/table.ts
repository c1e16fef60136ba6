import { getOrInsert } from "../../../ir/maps.js";
import { sha256 } from "../../digest.js";
import type { SqliteConnection } from "../../files/sqlite.js";
import type { Json } from "../../state.js";
import type { BufferedTransaction } from "../buffered.js";
import type { KeyRange } from "../store.js";
import { type StoredValue, valueIn } from "../stored-value.js";
import { DamagedStore } from "./damage.js";

export const CREATE_TABLE = `CREATE TABLE state (
  space TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, checksum TEXT NOT NULL, PRIMARY KEY (space, key)
) WITHOUT ROWID`;

const INSERT = "INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?)";
const SELECT = "SELECT key, value, checksum FROM state WHERE space = ?";
const SELECT_ONE = "SELECT value, checksum FROM state WHERE space = ? AND key = ?";
const NEIGHBOUR = {
  later: "SELECT space FROM state WHERE space > ? ORDER BY space LIMIT 1",
  earlier: "SELECT space FROM state WHERE space < ? ORDER BY space DESC LIMIT 1",
};

const MOST_CHARACTERS = 2 ** 22;
const CHARACTERS_A_KEY = 64;

interface StateRow {
  readonly key: string;
  readonly value: string;
  readonly checksum: string;
}

/** UTF-8 has no lone surrogates, so a name that has one is stored as JSON, after a mark that sorts last in ASCII. */
function encode(name: string): string {
  return name.isWellFormed() && name[0] !== "\x7f" ? name : `\x7f${JSON.stringify(name)}`;
}

function decode(name: string): string {
  return name[0] === "\x7f" ? JSON.parse(name.slice(1)) : name;
}

/** SQLite notices damage to its structure, and none inside a value. */
function checksumOf(space: string, key: string, value: string): string {
  return sha256(`${space}\n${key}\n${value}`).slice(0, 8);
}

/** The one table of the database: JSON values by space and key. */
export class StateTable {
  readonly #file: string;
  readonly #connection: SqliteConnection;
  /** By space and key, what was lately read or written. It holds only until another connection commits. */
  readonly #recent = new Map<string, Map<string, StoredValue>>();
  #recentCharacters = 0;
  #version: number | undefined;

  constructor(connection: SqliteConnection, file: string) {
    this.#file = file;
    this.#connection = connection;
  }

  /** At the start of each transaction. */
  refresh(): void {
    const version = this.#connection.statement("PRAGMA data_version").get().data_version;
    if (version !== this.#version) this.forget();
    this.#version = version;
  }

  /** Also for after a transaction whose writes may not have been kept. */
  forget(): void {
    this.#recent.clear();
    this.#recentCharacters = 0;
  }

  get(space: string, key: string): Json | undefined {
    return valueIn(this.#recent.get(space)?.get(key) ?? this.#keep(space, key, this.#select(space, key)));
  }

  set(space: string, key: string, value: Json): void {
    const text = JSON.stringify(value);
    this.#connection.statement(INSERT).run(encode(space), encode(key), text, checksumOf(space, key, text));
    this.#keep(space, key, text);
  }

  /** The next space on that side. It reads none of the rows between. */
  neighbour(space: string, side: "later" | "earlier"): string | undefined {
    const row = this.#connection.statement(NEIGHBOUR[side]).get(encode(space));
    return row && decode(row.space);
  }

  entries(space: string): [string, Json][] {
    return this.#entriesOf(space, this.#connection.statement(SELECT).all(encode(space)));
  }

  range(space: string, { from = "", before = "\u{10ffff}", limit, reverse }: KeyRange): [string, Json][] {
    const statement = this.#connection.statement(
      `${SELECT} AND key >= ? AND key < ? ORDER BY key ${reverse ? "DESC" : "ASC"} LIMIT ?`,
    );
    return this.#entriesOf(space, statement.all(encode(space), from, before, limit));
  }

  apply({ dropped, changes }: BufferedTransaction): void {
    for (const space of dropped) {
      this.#connection.statement("DELETE FROM state WHERE space = ?").run(encode(space));
      this.#recent.delete(space);
    }
    for (const [space, values] of changes) {
      for (const [key, value] of values) {
        if (value === undefined) this.#delete(space, key);
        else this.set(space, key, value);
      }
    }
  }

  #delete(space: string, key: string): void {
    this.#connection.statement("DELETE FROM state WHERE space = ? AND key = ?").run(encode(space), encode(key));
    this.#keep(space, key, "");
  }

  /** When it is full it starts again, since what is in use is soon back. */
  #keep(space: string, key: string, text: string): StoredValue {
    if (this.#recentCharacters > MOST_CHARACTERS) this.forget();
    this.#recentCharacters += CHARACTERS_A_KEY + space.length + key.length + text.length;
    const stored = { text };
    getOrInsert(this.#recent, space, () => new Map()).set(key, stored);
    return stored;
  }

  #select(space: string, key: string): string {
    const row = this.#connection.statement(SELECT_ONE).get(encode(space), encode(key));
    return row ? this.#checked(space, key, row) : "";
  }

  #entriesOf(space: string, rows: readonly StateRow[]): [string, Json][] {
    return rows.map((row) => {
      const key = decode(row.key);
      return [key, JSON.parse(this.#checked(space, key, row))];
    });
  }

  #checked(space: string, key: string, { value, checksum }: Omit<StateRow, "key">): string {
    if (checksum === checksumOf(space, key, value)) return value;
    throw new DamagedStore(this.#file, `a value of ${JSON.stringify(space)} fails its checksum`);
  }
}
