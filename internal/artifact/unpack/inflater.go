package unpack

import (
	"bufio"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	minSpan   = 512 << 10 // decoded bytes between two checkpoints, each of which takes 32 KiB
	maxPoints = 2048
	maxSpan   = 32 << 20 // checkpoints lie between blocks, and an encoder may write a block of any length
	maxCached = 32 << 20
)

// An inflater reads a deflate stream at any offset, by decoding the span between the checkpoints around it.
type inflater struct {
	stored *io.SectionReader
	size   int64
	points []flate.InflateCheckpoint

	mu     sync.Mutex
	cache  []*span // the most recently used last
	cached int64
}

type span struct {
	point int
	load  func() ([]byte, error)
}

func (z *inflater) spanSize(point int) int64 {
	end := z.size
	if point+1 < len(z.points) {
		end = z.points[point+1].UncompressedOffset
	}
	return end - z.points[point].UncompressedOffset
}

func (z *inflater) longestSpan() int64 {
	var longest int64
	for i := range z.points {
		longest = max(longest, z.spanSize(i))
	}
	return longest
}

func (z *inflater) ReadAt(p []byte, off int64) (n int, err error) {
	for n < len(p) {
		if off < 0 || off >= z.size {
			return n, io.EOF
		}
		point := sort.Search(len(z.points), func(i int) bool { return z.points[i].UncompressedOffset > off }) - 1
		data, err := z.span(point).load()
		if err != nil {
			return n, err
		}
		copied := copy(p[n:], data[off-z.points[point].UncompressedOffset:])
		n, off = n+copied, off+int64(copied)
	}
	return n, nil
}

// span returns the cached span that starts at a checkpoint. It is decoded outside the lock, by its first reader.
func (z *inflater) span(point int) *span {
	z.mu.Lock()
	defer z.mu.Unlock()
	if i := slices.IndexFunc(z.cache, func(s *span) bool { return s.point == point }); i >= 0 {
		s := z.cache[i]
		z.cache = append(slices.Delete(z.cache, i, i+1), s)
		return s
	}
	s := &span{point, sync.OnceValues(func() ([]byte, error) { return z.decode(point) })}
	z.cache = append(z.cache, s)
	z.cached += z.spanSize(point)
	for z.cached > maxCached && len(z.cache) > 4 {
		z.cached -= z.spanSize(z.cache[0].point)
		z.cache = slices.Delete(z.cache, 0, 1)
	}
	return s
}

func (z *inflater) decode(point int) ([]byte, error) {
	from := z.points[point]
	stored := io.NewSectionReader(z.stored, from.CompressedOffset, z.stored.Size()-from.CompressedOffset)
	data := make([]byte, z.spanSize(point))
	_, err := io.ReadFull(flate.NewReaderOpts(bufio.NewReaderSize(stored, 64<<10), flate.WithResumeFrom(from)), data)
	return data, err
}
