/** Of one file, in characters. 10,000 tools take about a tenth of it. */
export const MAX_MANIFEST_SIZE = 32 * 1024 * 1024;

/** Of one file with its aliases written out, where each node counts as its text and `NODE_SIZE`. */
export const MAX_EXPANDED_SIZE = 64 * 1024 * 1024;
export const NODE_SIZE = 16;

/** Lists and mappings within each other, through aliases too. */
export const MAX_NESTING = 64;

export function inMebibytes(size: number): string {
  return `${size / 1024 / 1024} MiB`;
}
