export const EXIT_FINDING = 1;
export const EXIT_USAGE = 2;

/** Ends a command with a message and no stack trace. */
export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT_USAGE) {
    super(message);
    this.exitCode = exitCode;
  }
}
