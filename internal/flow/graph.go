package flow

// none stands for a missing block, loop or instruction.
const none = -1

// zeroed returns n zero elements, in the memory of s if they fit.
func zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/2)
	}
	s = s[:n]
	clear(s)
	return s
}

// filled returns n copies of v, in the memory of s if they fit.
func filled[T any](s []T, n int, v T) []T {
	s = zeroed(s, n)
	for i := range s {
		s[i] = v
	}
	return s
}

func pop[T any](stack *[]T) T {
	s := *stack
	*stack = s[:len(s)-1]
	return s[len(s)-1]
}

type edge struct{ from, to int32 }

// A graph holds the adjacency lists of nodes numbered from 0, each in the order of its edges.
type graph struct{ start, to []int32 }

func (g *graph) len() int { return len(g.start) - 2 }

func (g *graph) at(node int32) []int32 { return g.to[g.start[node]:g.start[node+1]] }

func (g *graph) build(nodes int, edges []edge, reversed bool) {
	g.start = zeroed(g.start, nodes+2)
	g.to = zeroed(g.to, len(edges))
	for _, e := range edges {
		if reversed {
			e.from = e.to
		}
		g.start[e.from+2]++
	}
	for i := 2; i < len(g.start); i++ {
		g.start[i] += g.start[i-1]
	}
	for _, e := range edges {
		if reversed {
			e = edge{e.to, e.from}
		}
		g.to[g.start[e.from+1]] = e.to
		g.start[e.from+1]++
	}
}

// flood marks every node that one or more edges lead to from those on the stack.
// It returns the emptied stack.
func (g *graph) flood(marked []bool, stack []int32) []int32 {
	for len(stack) > 0 {
		for _, next := range g.at(pop(&stack)) {
			if !marked[next] {
				marked[next] = true
				stack = append(stack, next)
			}
		}
	}
	return stack
}
