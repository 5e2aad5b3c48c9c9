package machine

import (
	"encoding/binary"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

func (m *Machine) accessShared(w *warp, pc int32, a addresses, lanes alu.Mask) {
	const cost = 2
	op := &m.program.Ops[pc]
	a = sharedAddresses(op, a)
	e := event{size: uint8(op.Size), address: a.origins}
	e.strong = op.Strong || op.Volatile && m.program.Traits.Has(program.Polls)
	switch {
	case op.Kind == program.Atomic || op.Kind == program.Store && e.strong:
		e.use = Updates
	case op.Kind == program.Store:
		e.use = Writes
	}
	step := &m.run.Steps[pc]
	if step.warps>>w.index&1 == 0 {
		step.Threads += uint16(lanes.Count())
	}
	step.cover(uint32(a.at(lanes.First())), uint32(a.at(lanes.Last())), op.Size*elements(op))
	if e.strong {
		w.lastStrong = pc
	}
	t := m.beginShared(w, pc, e, op.Size*elements(op))
	if e.use == Writes {
		w.lastStore = t.record
	}
	if m.options.Profile {
		m.run.Traffic[pc].addShared(a, lanes, t.size)
	}
	m.run.Cost += cost
	switch {
	case op.Kind == program.Atomic:
		m.updateShared(&t, op, a, lanes)
	case op.Kind == program.Store && op.In[1].Kind == program.Opaque && !e.strong && !a.origins.Has(Data) && !m.program.LoadsValues:
		t.isOpaque = true
		m.touchAll(&t, a, lanes, true)
	case op.Kind == program.Store:
		m.storeShared(&t, op, a, lanes)
	case op.HasResults():
		m.loadShared(&t, op, a, lanes)
	default:
		m.touchAll(&t, a, lanes, false)
	}
}

// touchAll checks the accesses of some lanes whose values are of no interest. Most of a run's time is spent here, so
// an access that is within bounds and meets only settled ones takes no call.
func (m *Machine) touchAll(t *touch, a addresses, lanes alu.Mask, writes bool) {
	if a.IsUniform() && !writes {
		lanes = 1<<lanes.First() | 1<<lanes.Last() // two are enough to race with any other
	}
	var cells []cell // that are within bounds and narrow enough
	var base, shift, perAccess uint64
	floor, event, misaligned := record(m.floor)<<threadBits, t.record&^laneBits, uint64(t.size-1)
	for rest := lanes; rest != 0; rest &= rest - 1 {
		lane := rest.First()
		address, own := a.at(lane), event|record(lane)
		offset := address - base
		if first := offset >> (shift & 7); first < uint64(len(cells)) && offset&misaligned == 0 &&
			touchSettled(cells[first:first+perAccess], own, floor, writes) {
			continue
		}
		if !m.locate(t, lane, address) {
			continue
		}
		if writes {
			m.checkBlindWrite(t)
		} else {
			m.checkRead(t)
		}
		r := t.region
		base, shift, perAccess = uint64(r.Base), uint64(r.shift), uint64(t.size>>r.shift)
		cells = r.cells[:min(r.limit, len(r.bytes))&^(t.size-1)>>r.shift]
	}
	m.run.Cost += int(perAccess) * lanes.Count() / 16
}

// touchSettled records an access, unless it needs a closer look.
func touchSettled(cells []cell, own, floor record, writes bool) bool {
	for i := range cells {
		c := &cells[i]
		if writes && c.latest() >= floor || !writes && (c.write == 0 || c.latestWrite() >= floor) {
			return false
		}
	}
	for i := range cells {
		if writes {
			cells[i] = cell{write: own, origins: opaque | Data}
		} else {
			cells[i].noteRead(own)
		}
	}
	return true
}

// fetch reads a lane's bytes, and returns their origins.
func (m *Machine) fetch(t *touch, lane int, address uint64, data *buffer) (origins Origins) {
	if m.locate(t, lane, address) {
		origins = m.checkRead(t)
		copy(data[:t.size], t.region.bytes[t.offset:])
		if t.region.unsure {
			origins |= Loaded
		}
	} else {
		*data, origins = buffer{}, Data
	}
	m.disturb(t, data)
	return origins
}

// put writes a lane's bytes.
func (m *Machine) put(t *touch, lane int, address uint64, data *buffer, origins Origins) {
	e := &m.events[t.record.time()]
	isInside := m.locate(t, lane, address)
	if t.region != nil && e.address.Has(Data) {
		t.region.unsure = true
	}
	if !isInside {
		return
	}
	if origins.Has(opaque) {
		for i := 0; i < t.size; i += 8 {
			data.setElement(i, 1, alu.Hash(uint64(t.record), uint64(i)))
		}
	}
	m.disturb(t, data)
	if m.options.ListVictims {
		m.run.SharedDigest += hashBytes(uint64(t.offset), data[:t.size])
	}
	if e.use == Updates {
		m.checkUpdate(t, false, origins)
		copy(t.region.bytes[t.offset:], data[:t.size])
		m.passThrough(t, false, true)
	} else {
		m.checkWrite(t, data[:], origins|e.address&Unknown|e.control.Origins&Data)
	}
	m.changes++
}

func hashBytes(hash uint64, data []byte) uint64 {
	for len(data) >= 8 {
		hash, data = alu.Hash(hash, binary.LittleEndian.Uint64(data)), data[8:]
	}
	for _, b := range data {
		hash = (hash ^ uint64(b)) * 0x100000001b3
	}
	return alu.Hash(hash, 0)
}

// disturb changes the bytes of an access that Options.Disturb names.
func (m *Machine) disturb(t *touch, data *buffer) {
	if m.disturbed == nil {
		return
	}
	for _, v := range m.disturbed[t.record] {
		for at := max(int(v.offset), t.offset); at < min(int(v.end), t.offset+t.size); at++ {
			switch {
			case v.hasOther:
				data[at-t.offset] = v.other[at-int(v.offset)]
			case v.isStale:
				data[at-t.offset] = byte(m.noise(0, int(t.region.Base)+at))
			default:
				data[at-t.offset] = byte(m.noise(t.record, at))
			}
		}
	}
}

func (m *Machine) noise(r record, at int) uint64 {
	if m.options.ToZeros {
		return 0
	}
	return alu.Hash(uint64(r), uint64(at))
}

// passThrough lets strong accesses to one word order what comes before and after them, in a kernel that shows signs
// of meaning that. It asks for no more than such signs, since relaxed accesses do the same on every real GPU.
func (m *Machine) passThrough(t *touch, acquires, releases bool) {
	if !m.program.Traits.Has(program.Polls | program.Fences) {
		return
	}
	r, lane := t.region, alu.Mask(1)<<t.record.lane()
	if acquires {
		m.acquire(t.w, lane, r.locks[t.offset])
	}
	if releases {
		if r.locks == nil {
			r.locks = map[int]*clock{}
		}
		if r.locks[t.offset] == nil {
			r.locks[t.offset] = m.newClock()
		}
		m.release(t.w, lane, r.locks[t.offset])
	}
}

func (m *Machine) loadShared(t *touch, op *program.Op, a addresses, lanes alu.Mask) {
	results, origins := m.scratch(len(op.Out)), a.origins
	for i := range results {
		results[i].Overwrite(false)
	}
	isStrong := m.events[t.record.time()].strong
	var data buffer
	for lane := range lanes.All {
		origins |= m.fetch(t, lane, a.at(lane), &data)
		if isStrong && t.region != nil {
			m.passThrough(t, true, false)
		}
		for i := range results {
			results[i].Expand()[lane] = extend(op, data.element(i, op.Size))
		}
	}
	if !a.origins.Has(FromThread|Data) && origins.Has(Data) {
		origins = origins&^(Data|FromThread) | Loaded // all threads get the same
	}
	for i := range results {
		results[i].origins = origins
		if a.IsUniform() && m.disturbed == nil {
			results[i].Fill(results[i].At(lanes.First()))
		}
		t.w.write(op, i, lanes, &results[i])
	}
	m.run.Cost += 4 * len(results)
}

func (m *Machine) storeShared(t *touch, op *program.Op, a addresses, lanes alu.Mask) {
	var data buffer
	values, origins := make([]*register, elements(op), 8), Origins(0)
	for i := range values {
		values[i] = m.read(t.w, &op.In[1+i], 1+i)
		origins |= values[i].origins
	}
	if op.Size > 8 {
		origins |= opaque | Data
	}
	for lane := range lanes.All {
		for i, value := range values {
			data.setElement(i, op.Size, value.At(lane))
		}
		m.put(t, lane, a.at(lane), &data, origins)
	}
	m.run.Cost += 8
}

func (m *Machine) updateShared(t *touch, op *program.Op, a addresses, lanes alu.Mask) {
	result := &m.scratch(1)[0]
	values := result.Overwrite(false)
	result.origins = a.origins | FromThread
	var data buffer
	for lane := range lanes.All {
		values[lane] = 0
		if !m.locate(t, lane, a.at(lane)) {
			result.origins |= Data
			continue
		}
		m.cellsAt(t.region, t.offset, t.size)
		bytes := t.region.bytes[t.offset:][:t.size]
		copy(data[:], bytes)
		m.disturb(t, &data)
		values[lane] = extend(op, data.element(0, op.Size))
		next, origins := m.updated(t.w, op, lane, values[lane])
		data.setElement(0, op.Size, next)
		t.data = data[:]
		t.region.unsure = t.region.unsure || op.Spelling.Has(".and") // which may define the bits one by one
		result.origins |= m.checkUpdate(t, !op.Spelling.Has(".exch"), origins|a.origins&Unknown|t.w.control.Origins&Data)
		copy(bytes, data[:])
		m.passThrough(t, true, true)
		m.run.Cost++
	}
	m.changes++
	t.w.write(op, 0, lanes, result)
}
