package machine

import (
	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

func (m *Machine) compute(w *warp, op *program.Op, lanes alu.Mask) {
	in := [4]*register{&m.zero, &m.zero, &m.zero, &m.zero}
	uniform, origins := true, w.choice(op)
	for i := range op.In {
		r := m.read(w, &op.In[i], i)
		in[i&3], uniform, origins = r, uniform && r.IsUniform(), origins|r.origins
	}
	if !uniform && origins.Has(Guesses) && op.Spelling != nil && op.Spelling.Mnemonic == "and" {
		m.noteMask(in[0], in[1])
		m.noteMask(in[1], in[0])
	}
	result := &w.registers[op.Out[0]]
	if op.Fresh == 0 {
		result = &m.scratch(1)[0]
	}
	op.Do(result.Overwrite(uniform), &in[0].Vector, &in[1].Vector, &in[2].Vector, &in[3].Vector)
	result.origins = origins
	switch isKnown := !origins.Has(Unknown); {
	case op.Kind == program.Token:
		result.origins = origins.ofFloats(isKnown && arePlain(result, op.Spelling.TypeAt(0), lanes))
	case op.Kind == program.Compare && isKnown && !op.Spelling.SourceType().IsIntegral():
		t := op.Spelling.SourceType()
		result.origins = origins.ofFloats(arePlain(in[0], t, lanes) && arePlain(in[1], t, lanes))
	}
	if !uniform {
		m.run.Cost++
	}
	if op.Kind == program.Compare {
		result.Compact()
		m.noteComparison(op, in[0], in[1], lanes.Last())
		m.noteComparison(op, in[1], in[0], lanes.Last())
	}
	if op.Fresh == 0 {
		w.write(op, 0, lanes, result)
	}
}

// token gives results that stand for ones that are not computed: they are equal when the operands are.
func (m *Machine) token(w *warp, op *program.Op, lanes alu.Mask) {
	if op.Do != nil && op.In[0].Kind != program.Opaque && len(op.In) <= 4 && len(op.Out) == 1 && op.Out[0] != program.Discard {
		m.compute(w, op, lanes)
		return
	}
	scratch := m.scratch(2)
	hash, result := &scratch[0], &scratch[1]
	m.hashOperands(w, op, hash)
	result.origins = hash.origins.ofFloats(false)
	if op.IsCollective() {
		var all uint64
		if op.Spelling.Mnemonic == "wgmma" { // its real operands are in memory
			all = uint64(w.index) * uint64(m.now())
		}
		for lane := range lanes.All {
			all = alu.Hash(all, hash.At(lane))
		}
		for lane := range hash.Expand() {
			hash.Expand()[lane] = all + uint64(lane)
		}
		result.origins |= Data
		m.run.SharedDigest += all
	}
	for i := range op.Out {
		values := result.Overwrite(hash.IsUniform())
		for lane := range values {
			values[lane] = plausible(op.Spelling, alu.Hash(hash.At(lane), uint64(i)))
		}
		if isToInteger(op.Spelling) && len(op.In) == 1 {
			isExact := convertPlainNumbers(op.Spelling, values, m.read(w, &op.In[0], 0))
			result.origins = hash.origins.ofFloats(isExact)
		}
		w.write(op, i, lanes, result)
	}
	m.run.Cost += len(op.In) + len(op.Out)
}

func isToInteger(op *isa.Op) bool { return op.Name == "cvt" && op.TypeAt(0).IsInteger() }

// convertPlainNumbers replaces the results whose operand is known, and reports whether all are. Comparisons know such a
// number too, and an index must agree with its test.
func convertPlainNumbers(cvt *isa.Op, results []uint64, operand *register) (all bool) {
	all = true
	for lane := range results {
		n, isExact := alu.ToInteger(cvt, operand.At(lane))
		if isExact {
			results[lane] = n
		}
		all = all && isExact
	}
	return all
}

func arePlain(r *register, t isa.Type, lanes alu.Mask) bool {
	for lane := range lanes.All {
		if !alu.IsPlain(r.At(lane), t) {
			return false
		}
	}
	return true
}

// plausible turns a hash into a result that ordinary numbers could have given.
func plausible(op *isa.Op, hash uint64) uint64 {
	const smallNumbers = 16
	switch {
	case op.Mnemonic == "testp":
		return alu.Truth(op.Has(".finite") || op.Has(".number") || op.Has(".normal"))
	case isToInteger(op):
		return 1 + hash%smallNumbers
	}
	return hash
}

func (m *Machine) hashOperands(w *warp, op *program.Op, hash *register) {
	hash.Fill(op.Seed + uint64(m.run.Launch.Data))
	hash.origins = 0
	for i := range op.In {
		r, width := m.read(w, &op.In[i], 0), int(op.In[i].Bits)
		hash.origins |= r.origins
		if hash.IsUniform() && r.IsUniform() {
			hash.Fill(alu.Hash(hash.At(0), alu.Low(r.At(0), width)))
			continue
		}
		values := hash.Expand()
		for lane := range values {
			values[lane] = alu.Hash(values[lane], alu.Low(r.At(lane), width))
		}
	}
}

// output adds an effect to the digest. The arguments of printf and its like are somewhere in local memory.
func (m *Machine) output(w *warp, op *program.Op, lanes alu.Mask) {
	hash := &m.scratch(1)[0]
	m.hashOperands(w, op, hash)
	for lane := range lanes.All {
		sum := hash.At(lane)
		if len(op.In) == 0 {
			for i := range w.private {
				sum = alu.Hash(sum, alu.Low(w.private[i].At(lane), 8*wordSize))
			}
		}
		m.run.Digest += sum
	}
	m.run.Cost += len(w.private)
	for i := range op.Out {
		m.writeAll(w, op, i, lanes, 1, Data)
	}
}

func (m *Machine) isSpace(w *warp, op *program.Op, lanes alu.Mask) {
	result := &m.scratch(1)[0]
	values := result.Overwrite(false)
	for lane := range values {
		var address uint64
		address, result.origins = m.scalar(w, &op.In[0], lane)
		values[lane] = alu.Truth(spaceOf(address, op.In[0].Bits) == op.Space)
	}
	w.write(op, 0, lanes, result)
}

// mapToBlock models only a cluster of one block.
func (m *Machine) mapToBlock(w *warp, op *program.Op, lanes alu.Mask) {
	for lane := range lanes.All {
		if rank, _ := m.scalar(w, &op.In[1], lane); rank != 0 || m.run.Launch.Cluster > 1 {
			m.end(Unmodelled)
		}
	}
	w.write(op, 0, lanes, m.read(w, &op.In[0], 0))
}
