package flow

// A tree is a dominator tree, found by the simple form of Lengauer and Tarjan's algorithm.
type tree struct {
	idom      []int32 // none for the root and for nodes that it does not reach
	enter     []int32 // each node's place in preorder; none if it is not reached
	size      []int32 // of each node's subtree
	preorder  []int32 // of the tree
	postorder []int32 // of a depth-first search of the graph

	number []int32 // in that search, or none
	nodes  []searched
	stack  []int32
}

// searched is the algorithm's state for one node. It refers to others by their depth-first numbers.
type searched struct {
	node, parent, edges         int32
	semi, idom, ancestor, label int32
	bucket, nextInBucket, free  int32
}

func (t *tree) reaches(node int32) bool { return t.enter[node] != none }

// dominates reports whether every path from the root to b passes a. A node dominates itself.
func (t *tree) dominates(a, b int32) bool {
	return uint32(t.enter[b]-t.enter[a]) < uint32(t.size[a])
}

func (t *tree) build(succs, preds *graph, root int32) {
	t.search(succs, root)
	nodes := t.nodes
	for w := int32(len(nodes)) - 1; w > 0; w-- {
		n := &nodes[w]
		for _, pred := range preds.at(n.node) {
			if v := t.number[pred]; v != none {
				n.semi = min(n.semi, nodes[t.eval(v)].semi)
			}
		}
		n.nextInBucket, nodes[n.semi].bucket = nodes[n.semi].bucket, w
		n.ancestor = n.parent
		for v := nodes[n.parent].bucket; v != none; v = nodes[v].nextInBucket {
			nodes[v].idom = n.parent
			if u := t.eval(v); nodes[u].semi < nodes[v].semi {
				nodes[v].idom = u
			}
		}
		nodes[n.parent].bucket = none
	}
	for w := 1; w < len(nodes); w++ {
		if n := &nodes[w]; n.idom != n.semi {
			n.idom = nodes[n.idom].idom
		}
	}
	t.layOut(succs.len())
}

func (t *tree) search(succs *graph, root int32) {
	t.number = filled(t.number, succs.len(), none)
	t.nodes, t.postorder = t.nodes[:0], t.postorder[:0]
	visit := func(node, parent int32) int32 {
		v := int32(len(t.nodes))
		t.number[node] = v
		t.nodes = append(t.nodes, searched{node: node, parent: parent, semi: v, label: v, ancestor: none, bucket: none})
		return v
	}
	for v := visit(root, none); v != none; {
		n := &t.nodes[v]
		out := succs.at(n.node)
		if int(n.edges) == len(out) {
			t.postorder = append(t.postorder, n.node)
			v = n.parent
			continue
		}
		n.edges++
		if next := out[n.edges-1]; t.number[next] == none {
			v = visit(next, v)
		}
	}
}

// eval returns the node with the least semidominator among v and its linked ancestors, and shortens that path.
func (t *tree) eval(v int32) int32 {
	nodes := t.nodes
	if nodes[v].ancestor == none {
		return v
	}
	for u := v; nodes[nodes[u].ancestor].ancestor != none; u = nodes[u].ancestor {
		t.stack = append(t.stack, u)
	}
	for len(t.stack) > 0 {
		n := &nodes[pop(&t.stack)]
		above := &nodes[n.ancestor]
		if nodes[above.label].semi < nodes[n.label].semi {
			n.label = above.label
		}
		n.ancestor = above.ancestor
	}
	return nodes[v].label
}

// layOut gives each subtree a range of the preorder, so that dominates is one comparison.
func (t *tree) layOut(count int) {
	t.idom, t.enter = filled(t.idom, count, none), filled(t.enter, count, none)
	t.size, t.preorder = zeroed(t.size, count), zeroed(t.preorder, len(t.nodes))
	for w := len(t.nodes) - 1; w >= 0; w-- {
		n := &t.nodes[w]
		t.size[n.node]++
		if w > 0 {
			t.idom[n.node] = t.nodes[n.idom].node
			t.size[t.idom[n.node]] += t.size[n.node]
		}
	}
	for w := range t.nodes {
		n, at := &t.nodes[w], int32(0)
		if w > 0 {
			at = t.nodes[n.idom].free
			t.nodes[n.idom].free += t.size[n.node]
		}
		t.enter[n.node], t.preorder[at], n.free = at, n.node, at+1
	}
}
