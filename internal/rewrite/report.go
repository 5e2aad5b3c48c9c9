package rewrite

import (
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/hardware"
)

// A Report says what a rewrite does to one input. Sizes are in bytes.
type Report struct {
	Changed       bool
	Before, After int64 // of the input

	// The images that the operation could reach, and their size as they are stored in their file or member.
	Images, Rewritten, Removed int
	CodeBefore, CodeAfter      int64
	// Zeroed is the room that was freed in linked files, which keep their length.
	Zeroed int64

	LeftAlone [reasons]Amount
	Uncovered []Uncovered

	Unoptimized int      // cubins that were built with -G
	Unmapped    int      // cubins whose line tables keep paths that were to be remapped
	Unsigned    []string // the paths of files whose signature no longer matches

	stamps []stamp // of every image that the result must hold, in order
}

// A Reason says why code is left alone.
type Reason uint8

// The reasons.
const (
	Scanned Reason = iota
	InSource
	InTarball
	InThinArchive
	InOffload
	Opaque
	reasons
)

// An Amount is some images and their stored size.
type Amount struct {
	Images int
	Size   int64
}

// Uncovered is a fatbin that had no code for some of the GPUs even before it was pruned.
type Uncovered struct {
	Path    string
	GPUs    []hardware.GPU
	Kernels []string // as they are spelled in the code
}

// Empty reports whether the input has no GPU code at all.
func (r *Report) Empty() bool { return r.Images == 0 && r.LeftAlone == [reasons]Amount{} }

// OutOfReach reports whether the input has code only in formats that are not rewritten.
func (r *Report) OutOfReach() bool {
	return r.Images == 0 && !r.Empty() && r.LeftAlone[Scanned].Images == 0
}

func (r *Report) leaveImage(image *artifact.Node, why Reason) {
	r.LeftAlone[why].Images++
	r.LeftAlone[why].Size += image.StoredSize()
}

func (r *Report) expect(s stamp) { r.stamps = append(r.stamps, s) }

// add takes in the report on a part of the input.
func (r *Report) add(part *Report) {
	r.Images += part.Images
	r.Rewritten += part.Rewritten
	r.Removed += part.Removed
	r.CodeBefore += part.CodeBefore
	r.CodeAfter += part.CodeAfter
	r.Unoptimized += part.Unoptimized
	r.Unmapped += part.Unmapped
	for why, amount := range part.LeftAlone {
		r.LeftAlone[why].Images += amount.Images
		r.LeftAlone[why].Size += amount.Size
	}
	r.Uncovered = append(r.Uncovered, part.Uncovered...)
	r.stamps = append(r.stamps, part.stamps...)
}
