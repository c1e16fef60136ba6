// What passes between a hook and its resident. Each sends a nonce, and every message after that is signed with the audit
// key over both. The resident signs first, so that no event goes to a process that does not hold the key.

import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import { MAX_EVENT_MEBIBYTES } from "./invocation.js";

const LENGTH_BYTES = 4;
const NONCE_BYTES = 16;
const SIGNATURE_BYTES = 32;
const MAX_FRAME_BYTES = (MAX_EVENT_MEBIBYTES + 4) * 2 ** 20;

type MessageKind = "greeting" | "event" | "outcome";

/** One connection, which carries one event. Whatever goes wrong with it rejects what waits for it. */
export class Channel {
  readonly #socket: Socket;
  readonly #secret: Buffer;
  #nonces = Buffer.alloc(0);
  #wake = (): void => {};

  constructor(socket: Socket, secret: Buffer) {
    this.#socket = socket;
    this.#secret = secret;
    socket.on("error", () => {});
    for (const event of ["readable", "close"]) socket.on(event, () => this.#wake());
  }

  async greetResident(): Promise<void> {
    const nonce = randomBytes(NONCE_BYTES);
    this.#socket.write(nonce);
    this.#nonces = Buffer.concat([nonce, await this.#read(NONCE_BYTES)]);
    await this.receive("greeting");
  }

  async greetHook(): Promise<void> {
    const nonce = randomBytes(NONCE_BYTES);
    this.#nonces = Buffer.concat([await this.#read(NONCE_BYTES), nonce]);
    this.#socket.write(Buffer.concat([nonce, this.#frame("greeting", Buffer.alloc(0))]));
  }

  send(kind: MessageKind, body: Buffer): void {
    this.#socket.write(this.#frame(kind, body));
  }

  async receive(kind: MessageKind): Promise<Buffer> {
    const length = (await this.#read(LENGTH_BYTES)).readUInt32BE();
    const signature = await this.#read(SIGNATURE_BYTES);
    const body = await this.#read(length);
    if (!timingSafeEqual(signature, this.#sign(kind, body))) throw new Error("The other end does not hold the key.");
    return body;
  }

  #frame(kind: MessageKind, body: Buffer): Buffer {
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(body.length);
    return Buffer.concat([length, this.#sign(kind, body), body]);
  }

  #sign(kind: MessageKind, body: Buffer): Buffer {
    return createHmac("sha256", this.#secret).update(this.#nonces).update(`${kind}\n`).update(body).digest();
  }

  async #read(length: number): Promise<Buffer> {
    if (length > MAX_FRAME_BYTES) throw new Error("The message is too large.");
    for (;;) {
      const bytes: Buffer | null = length === 0 ? Buffer.alloc(0) : this.#socket.read(length);
      if (bytes?.length === length) return bytes;
      if (this.#socket.destroyed) throw new Error("The connection has closed.");
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }
}
