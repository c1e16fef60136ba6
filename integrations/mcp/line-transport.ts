import type { Readable, Writable } from "node:stream";
import { deserializeMessage, type Transport } from "@modelcontextprotocol/client";
import { unmarkLongNumbers } from "../../runtime/long-numbers.js";
import { lineSplitter, messageText } from "./message-text.js";

/** MCP over a pair of streams, one message a line. */
export abstract class LineTransport implements Transport {
  onmessage: Transport["onmessage"];
  onerror: Transport["onerror"];
  onclose: Transport["onclose"];
  #output: Writable | undefined;

  abstract start(): Promise<void>;
  abstract close(): Promise<void>;

  send(message: object): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.#output) throw new Error("Not connected");
      const line = `${unmarkLongNumbers(JSON.stringify(message))}\n`;
      this.#output.write(line, (error) => (error ? reject(error) : resolve()));
    });
  }

  protected attach(input: Readable, output: Writable): void {
    this.#output = output;
    const split = lineSplitter((bytes) => bytes.indexOf("\n"));
    const fail = (error: Error): void => {
      this.onerror?.(error);
      void this.close();
    };
    output.on("error", fail);
    input.on("error", fail).on("data", (chunk: Buffer) => {
      try {
        for (const line of split(chunk)) this.#read(line);
      } catch (error) {
        input.destroy(error as Error);
      }
    });
  }

  protected receive(message: ReturnType<typeof deserializeMessage>): void {
    this.onmessage?.(message);
  }

  #read(line: Buffer): void {
    try {
      // Sending fails only once the other side has gone.
      const text = messageText(line, (response) => void this.send(response).catch(() => {}));
      this.receive(deserializeMessage(text.trim()));
    } catch (error) {
      // Many servers print more than their messages.
      if (!(error instanceof SyntaxError)) this.onerror?.(error as Error);
    }
  }
}
