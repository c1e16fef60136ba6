/** The calls that a scripted model makes next, given how many results it has read. None once the script is over. */
export function nextCalls(turns, results) {
  let made = 0;
  for (const turn of turns) {
    if (made === results) return turn.map(([name, args], index) => ({ id: `call_${made + index}`, name, args }));
    made += turn.length;
  }
  return [];
}
