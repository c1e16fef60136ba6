/** The lines that each piece of a stream completes. Null stands for one past `maxLength`, which is never held whole. */
export async function* lineBatches(
  input: AsyncIterable<Uint8Array>,
  maxLength: number,
): AsyncGenerator<(string | null)[]> {
  const decoder = new TextDecoder();
  let pending: string | null = "";
  for await (const chunk of input) {
    const lines: (string | null)[] = decoder.decode(chunk, { stream: true }).split("\n");
    const first = lines[0] as string;
    lines[0] = pending === null || pending.length + first.length > maxLength ? null : pending + first;
    pending = lines.pop() as string | null;
    yield lines;
  }
  yield [pending];
}
