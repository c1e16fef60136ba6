/**
 * The strongly connected components of a graph, each after those that it leads to. Tarjan's algorithm, on a stack of
 * its own so that a chain of any length fits.
 */
export function components<Node>(nodes: Iterable<Node>, successorsOf: (node: Node) => Iterable<Node>): Node[][] {
  const found: Node[][] = [];
  const open: Node[] = [];
  /** A node's place in `open`, or infinity once its component is found. */
  const places = new Map<Node, number>();
  const path: { place: number; lowest: number; successors: Iterator<Node> }[] = [];
  const enter = (node: Node): void => {
    const place = open.push(node) - 1;
    places.set(node, place);
    path.push({ place, lowest: place, successors: successorsOf(node)[Symbol.iterator]() });
  };

  for (const root of nodes) {
    if (!places.has(root)) enter(root);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const next = step.successors.next();
      if (!next.done) {
        const place = places.get(next.value);
        if (place === undefined) enter(next.value);
        else step.lowest = Math.min(step.lowest, place);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, step.lowest);
      if (step.lowest < step.place) continue;
      const component = open.splice(step.place);
      for (const node of component) places.set(node, Number.POSITIVE_INFINITY);
      found.push(component);
    }
  }
  return found;
}
