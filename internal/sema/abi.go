package sema

const (
	noABICause = "no ABI"
	keepABI    = "give each function at most one result, and keep .reg and .local inside functions"
)

// withoutABI reports the calls that cannot be inlined, in a module that has turned off the calling convention.
func (d *declarer) withoutABI(roots []*Function) {
	reached, recursive := walkCalls(roots)
	for _, fn := range reached {
		for i := range fn.Summary.Calls {
			if call := &fn.Summary.Calls[i]; call.Name == "" {
				d.needsABI(fn, call, "an indirect call")
			} else if recursive[call] {
				d.needsABI(fn, call, "recursion")
			}
		}
	}
}

func (d *declarer) needsABI(fn *Function, call *Call, what string) {
	p := d.report(BadCall, call.Span, "%s needs the calling convention, which the module has turned off", what).
		note(d.m.noABI, "this turns it off").help(keepABI)
	p.Symbol, p.Loc, p.cause = fn.Name, call.Loc, noABICause
}

// walkCalls returns the functions that roots reach by direct calls, and the calls that close a cycle.
func walkCalls(roots []*Function) (reached []*Function, recursive map[*Call]bool) {
	type frame struct {
		fn   *Function
		next int
	}
	recursive = map[*Call]bool{}
	active := map[*Function]bool{} // false once the function is done
	var stack []frame
	visit := func(fn *Function) {
		if _, seen := active[fn]; !seen {
			active[fn], reached, stack = true, append(reached, fn), append(stack, frame{fn: fn})
		}
	}
	for _, root := range roots {
		for visit(root); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next == len(top.fn.Summary.Calls) {
				active[top.fn], stack = false, stack[:len(stack)-1]
				continue
			}
			call := &top.fn.Summary.Calls[top.next]
			if top.next++; call.Callee != nil {
				recursive[call] = active[call.Callee]
				visit(call.Callee)
			}
		}
	}
	return reached, recursive
}
