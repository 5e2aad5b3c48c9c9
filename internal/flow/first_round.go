package flow

import "slices"

// firstRoundReads returns the reads of a register that is unwritten in the first round of a loop and
// sound in later ones, as best is in "if (x > best) best = x". Correct code has many of those, behind
// a test for the first round, so every step up to the sink must run in each round.
func (f *Func) firstRoundReads() []UndefinedRead {
	var found []UndefinedRead
	for _, phi := range f.undefined.list {
		if phi < f.ssa.firstPhi || f.undefined.garbage[phi] {
			continue
		}
		if latches := f.latchesIfEnteredUnwritten(phi); len(latches) > 0 {
			if r, ok := f.traceFirstRound(phi, latches); ok {
				found = append(found, r)
			}
		}
	}
	return found
}

// latchesIfEnteredUnwritten returns the sources of the back edges to a phi that gets garbage on all other edges.
func (f *Func) latchesIfEnteredUnwritten(phi Value) (latches []int32) {
	var buffer [1]Value
	header := f.ssa.values[phi].block
	for slot, from := range f.merged(phi, &buffer) {
		if pred := f.preds.at(header)[slot]; from != noValue && f.isBackEdge(pred, header) {
			latches = append(latches, pred)
		} else if from != noValue && !f.undefined.garbage[from] {
			return nil
		}
	}
	return latches
}

func (f *Func) traceFirstRound(phi Value, latches []int32) (UndefinedRead, bool) {
	inEachRound := func(inst int) bool {
		return f.spend(len(latches)) && f.CanRun(inst) &&
			!slices.ContainsFunc(latches, func(latch int32) bool { return !f.dom.dominates(f.blockOf[inst], latch) })
	}
	firstRead := map[Value]int{phi: none} // of the phi, on the way to each value that it spoils
	spoiled := func(r read) bool { _, ok := firstRead[r.value]; return ok }
	for todo := []Value{phi}; len(todo) > 0; {
		v := pop(&todo)
		for _, item := range f.ssa.users.at(int32(v)) {
			inst, merger := f.user(item)
			if merger != noValue || !inEachRound(inst) {
				continue
			}
			first, reg, guard := firstRead[v], f.ssa.values[v].reg, f.fn.Insts[inst].Guard
			if first == none {
				first = inst
			}
			if guard != nil && guard.ID != reg {
				continue
			}
			if sink := f.sinkOf(inst, reg, false); sink != noSink {
				return UndefinedRead{first, f.readOperand(first, f.ssa.values[phi].reg), inst, sink}, true
			}
			// Compilers evaluate both sides of "i > 0 && x > last".
			if f.passesOn(inst) && !f.joinsConditions(inst) && f.spoils(inst, spoiled) {
				for w, end := f.ssa.writesOf(inst); w < end; w++ {
					if !spoiled(read{value: w}) {
						firstRead[w], todo = first, append(todo, w)
					}
				}
			}
		}
	}
	return UndefinedRead{}, false
}

// joinsConditions reports whether another operand may mask the one that is garbage.
func (f *Func) joinsConditions(inst int) bool {
	o := f.opcodes[inst]
	return o == opAnd || o == opOr || o == opSelp || o == opSetp && len(f.fn.Insts[inst].Args) > 3
}
