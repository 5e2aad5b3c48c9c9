package unpack

import (
	"bytes"
	"compress/flate"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(t *testing.T) (data []byte, m Member) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(data) < 5*minSpan {
		data = append(data, byte(random.IntN(40)))
		if back := random.IntN(40_000); back < len(data) && back > 20 { // repeats reach back over the checkpoints
			data = append(data, data[len(data)-back:][:20]...)
		}
	}
	var stored bytes.Buffer
	w, err := flate.NewWriter(&stored, 1)
	require.NoError(t, err)
	_, err = w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return data, Member{Deflate, io.NewSectionReader(bytes.NewReader(stored.Bytes()), 0, int64(stored.Len())), int64(len(data)), crc32.ChecksumIEEE(data)}
}

// crowded returns a budget with no memory left, and sets the folder for temporary files.
func crowded(t *testing.T, temp string) *Budget {
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	b := NewBudget(t.Context(), 1<<20)
	b.held.Store(maxHeld)
	return b
}

func TestLargeMemberIsReadAtAnyOffsetWithoutTheDisk(t *testing.T) {
	data, m := sample(t)
	freed := false
	blob, err := crowded(t, filepath.Join(t.TempDir(), "missing")).Member(m, func() { freed = true })
	require.NoError(t, err)
	assert.Nil(t, blob.Bytes())
	for _, off := range []int{len(data) - 10, 3 * minSpan, 0, minSpan - 1} {
		got := make([]byte, min(minSpan+77, len(data)-off))
		_, err := blob.ReadAt(got, int64(off))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(data[off:][:len(got)], got), "at %d", off)
	}
	_, err = blob.ReadAt(make([]byte, 2), int64(len(data)-1))
	assert.Equal(t, io.EOF, err)
	assert.False(t, freed)
	blob.Release()
	assert.True(t, freed)
}

func TestMemberMustMatchItsArchive(t *testing.T) {
	_, sound := sample(t)
	for want, change := range map[string]func(*Member){
		"checksum":           func(m *Member) { m.CRC++ },
		"holds more than":    func(m *Member) { m.Size-- },
		"but the archive de": func(m *Member) { m.Size++ },
	} {
		m := sound
		change(&m)
		for _, b := range []*Budget{NewBudget(t.Context(), 1<<20), crowded(t, t.TempDir())} {
			_, err := b.Member(m, func() {})
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestHoldSpillsToATemporaryFile(t *testing.T) {
	temp := t.TempDir()
	blob, err := crowded(t, temp).Hold(bytes.NewReader([]byte("some content")), -1)
	require.NoError(t, err)
	got, err := io.ReadAll(io.NewSectionReader(blob, 0, blob.Size()))
	require.NoError(t, err)
	assert.Equal(t, "some content", string(got))
	blob.Release()
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)

	_, err = crowded(t, filepath.Join(temp, "missing")).Hold(bytes.NewReader([]byte("some content")), 12)
	var storage *StorageError
	assert.ErrorAs(t, err, &storage)
}

// idle gives bytes without touching them.
type idle struct{}

func (idle) Read(p []byte) (int, error) { return len(p), nil }

func TestNoiseAtTheStartBuysNoBomb(t *testing.T) {
	const noise = 50 << 20
	m := &meter{budget: NewBudget(t.Context(), noise), decoder: idle{}, stored: &counter{n: noise}, decoded: noise, openEnded: true}
	n, err := io.Copy(io.Discard, m)
	var limit *LimitError
	assert.ErrorAs(t, err, &limit)
	assert.InDelta(t, MaxBurst, n, 1<<20)
}

func TestRealSizesAreWithinTheLimits(t *testing.T) {
	assert.NoError(t, Admit(1<<30, 4<<30), "a library of 4 GiB in a wheel")
	assert.NoError(t, NewBudget(t.Context(), 2<<30).Afford(8<<30), "a wheel of 2 GiB")
}
