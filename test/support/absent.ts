/** What a program's variable is set to when the program cannot be had. The product then names it in its error. */
export const ABSENT = "absent-on-this-machine";

export const isAbsent = (variable) => process.env[variable] === ABSENT;

/** Ends the current test as skipped, by way of skip-absent.ts. */
export function skipWithout(program) {
  throw new Error(`${program} is ${ABSENT}`);
}
