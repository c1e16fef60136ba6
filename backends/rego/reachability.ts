/** The search runs up to 2^20 steps, which is more than there is memory for edges. */
const DOUBLINGS = 20;

function doubling(level: number): string {
  const half = `search_${level - 1}`;
  return `search_${level}(links, state) := merged(${half}(links, ${half}(links, state))) if {
	count(state.frontier) > 0
} else := state`;
}

/**
 * `graph.reachable` marks a node only when it leaves the queue, so it visits it once for each path to it: a graph of
 * 30 diamonds exhausts memory. Such graphs get a breadth-first search, which stands in for recursion by doubling.
 */
export const LEADING_TO = `# The nodes from which edges lead to the target. \`graph.reachable\` takes time for each path, so it serves where few meet.
leading_to(target, edges, predecessors) := nodes if {
	count(edges) - count({edge.from | some edge in edges}) <= 6
	links := {node: [source | some source in sources] | some node, sources in predecessors}

	# It leaves out a node that is no key of the graph, so the last step is taken here.
	nodes := {source | some node in graph.reachable(links, [target]); some source in links[node]}
} else := nodes if {
	state := search_${DOUBLINGS}(predecessors, {"frontier": {target}, "seen": []})
	nodes := {node | some layer in state.seen; some node in layer}
}

# One step of a breadth-first search. \`search_n\` takes up to 2^n, and keeps what it has seen in at most n sets.
search_0(links, state) := {"frontier": frontier, "seen": seen} if {
	seen := array.concat([state.frontier], state.seen)
	frontier := {source |
		some node in state.frontier
		some source in links[node]
		every layer in seen {
			not layer[source]
		}
	}
}

merged(state) := {"frontier": state.frontier, "seen": seen} if {
	latest := {node | some layer in array.slice(state.seen, 0, 2); some node in layer}
	seen := array.concat([latest], array.slice(state.seen, 2, count(state.seen)))
}

${Array.from({ length: DOUBLINGS }, (_, index) => doubling(index + 1)).join("\n\n")}`;
