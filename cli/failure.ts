export const EXIT_FINDING = 1;
export const EXIT_USAGE = 2;

/** The command worked, and what it found ends it. Any other error is one of usage. */
export class FindingError extends Error {}

/** Gives the handler that throws an error again, as a finding if it is of one of these classes. */
export function findingIf(...classes: readonly (new (...args: never[]) => Error)[]): (error: Error) => never {
  return (error) => {
    throw classes.some((each) => error instanceof each) ? new FindingError(error.message) : error;
  };
}
