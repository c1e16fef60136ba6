// The thread in which a server reads large outputs: dist/output-worker.js. It runs provenance on a view of the session,
// and answers with the changes.

import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { Provenance } from "../../runtime/provenance/index.js";
import { BACKLOG_KEY, type Slice } from "../../runtime/provenance/storage/backlog.js";
import type { Json } from "../../runtime/state.js";
import { BufferedTransaction } from "../../runtime/stores/buffered.js";
import type { RecordingJob, SlicedChanges, WorkerMessage } from "./thread.js";

const SLICE_KEYS = 256;
const SLICE_CHARACTERS = 2 ** 18;
const NUMBERED = /^(.*\.)(\d+)$/;

const port = parentPort as MessagePort;
const answered = workerData as Int32Array;
const send = (message: WorkerMessage): void => port.postMessage(message);

/** Provenance is synchronous, so the thread sleeps until the server has read the store. */
function fetchValues(keys: readonly string[]): (Json | undefined)[] {
  Atomics.store(answered, 0, 0);
  send({ keys });
  Atomics.wait(answered, 0, 0);
  return receiveMessageOnPort(port)?.message;
}

/** A large output needs nearly all the buckets of a table, so they are fetched many at a time. */
function neighboursOf(key: string): string[] {
  const [, name, number] = NUMBERED.exec(key) ?? [];
  const first = Number(number) - (Number(number) % SLICE_KEYS);
  return [key, ...(name ? Array.from({ length: SLICE_KEYS }, (_, index) => name + (first + index)) : [])];
}

function storedValues(): (space: string, key: string) => Json | undefined {
  const values = new Map<string, Json | undefined>([[BACKLOG_KEY, undefined]]);
  return (_, key) => {
    if (!values.has(key)) {
      const keys = neighboursOf(key);
      for (const [index, value] of fetchValues(keys).entries()) values.set(keys[index] as string, value);
    }
    return values.get(key);
  };
}

function inSlices(changes: Slice): string[] {
  const slices: string[][] = [];
  let characters = 0;
  for (const text of changes.map((change) => JSON.stringify(change))) {
    const last = slices.at(-1);
    const fits = last && last.length < SLICE_KEYS && characters < SLICE_CHARACTERS;
    if (fits) last.push(text);
    else slices.push([text]);
    characters = (fits ? characters : 0) + text.length;
  }
  return slices.map((texts) => `[${texts.join()}]`);
}

function changesFor({ policy, ticket, result }: RecordingJob): SlicedChanges {
  const view = new BufferedTransaction(storedValues());
  new Provenance(JSON.parse(policy)).recordOutput(view.space(""), ticket, result);
  // In the order of their keys, so that a slice touches few pages of a database.
  const changes: Slice = [...(view.changes.get("") ?? [])]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([key, value]) => (value === undefined ? [key] : [key, value]));
  return {
    few: changes.filter(([key]) => !NUMBERED.test(key)),
    slices: inSlices(changes.filter(([key]) => NUMBERED.test(key))),
  };
}

port.on("message", (job: RecordingJob) => send({ changes: changesFor(job) }));
