/** A file of the store is not as it was written. */
export class DamagedStore extends Error {
  override readonly name = "DamagedStore";

  constructor(file: string, problem: string, options?: ErrorOptions) {
    super(
      `The state file ${file} is damaged: ${problem}. Do not delete it, which would clear its sessions' taint. ` +
        "Run `ahc sessions recover --state FOLDER`, which keeps what is whole and ends the other sessions.",
      options,
    );
  }
}
