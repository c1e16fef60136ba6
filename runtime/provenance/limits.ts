// What a session may keep, in tokens. A token takes at most 32 bytes: 8 in a log and two table entries of 12.

/** For each of: trusted outputs, untrusted outputs, arguments sent under taint, and outputs behind `derivesFrom`. */
export const OUTPUT_TOKENS = 2 ** 19;

/** For each of: the user's words as written, the same for `copied`, the context, and vouching fields. */
export const WORD_TOKENS = 2 ** 17;

export const LINEAGE_NODES = 256;
