package rewrite

import (
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/object/elffile"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// A Report says what a rewrite does to one input. Sizes are in bytes.
type Report struct {
	Changed       bool
	Before, After int64 // of the input

	// The images that the operation could reach, and their size as they are stored in their file or member.
	Images, Rewritten, Removed int
	CodeBefore, CodeAfter      int64
	// Zeroed is the room that was freed in linked files and stays in them. Cut is what they lost in length, and
	// Cuttable what they would lose with Options.Cut.
	Zeroed, Cut, Cuttable int64
	Uncut                 []Uncut

	LeftAlone [reasons]Amount
	Uncovered []Uncovered
	// UnknownTargets counts the images that prune keeps because the tables lack their target.
	UnknownTargets map[arch.Target]int

	Unoptimized int      // cubins that were built with -G
	Unmapped    int      // cubins whose line tables keep paths that were to be remapped
	Unsigned    []string // the paths of files whose signature no longer matches

	Blanked Amount // the cubins found by scan that strip has blanked, and the debug data that is now zeros

	// What Drop takes from GPUs: their only code, their machine code, or the PTX for those of the future.
	Lost         []Uncovered
	NowByJIT     []catalog.GPU
	LostFallback bool
	// NearlyNamed are the targets that Drop keeps because it was given their number with another suffix, or none.
	NearlyNamed []arch.Target

	Compressing   bool  // the operation is Compress
	ToLZ4, ToZstd int   // the images that it has stored anew
	RaisedDriver  bool  // some file now needs the driver that reads zstd
	ForOldLinker  int   // the images that may not have zstd only because an older nvlink may have to read them
	ZstdWouldSave int64 // beyond what was saved, in files that must do without; an estimate

	Spared          []catalog.GPU // whose images got no zstd, since their last driver cannot read it
	FromZstd        int           // the images of ToLZ4 that had zstd
	TooNewForDriver bool          // some file needs a newer driver than the one that was asked for, however it is stored

	tooNew int     // entries that prune keeps unread, though they are for newer GPUs than the listed ones
	stamps []stamp // of every image that the result must hold, in order
}

// A Reason says why code is left alone: it is the first obstacle that a rewrite meets on its way in, or else one of
// the operation's own. artifact.Enclosure names the last obstacle instead, which unpacking would not remove.
type Reason uint8

// The reasons.
const (
	Scanned Reason = iota
	InSource
	InTarball
	InThinArchive
	InOffload
	Opaque
	Bare
	TooLarge
	WouldGrow
	reasons
)

// An Amount is some images and their stored size.
type Amount struct {
	Images int
	Size   int64
}

// An Uncut is a fatbin that a cut must leave where it is, or a file that cannot be cut.
type Uncut struct {
	Path string
	Why  elffile.Obstacle
}

// Uncovered is a fatbin that had no code for some of the GPUs even before it was pruned.
type Uncovered struct {
	Path    string
	GPUs    []catalog.GPU
	Kernels []string // as they are spelled in the code
}

// Empty reports whether the input has no GPU code at all.
func (r *Report) Empty() bool {
	return r.Images+r.Blanked.Images == 0 && r.LeftAlone == [reasons]Amount{}
}

// Emptied reports whether images were removed, and none is left that a listed or future GPU can use.
func (r *Report) Emptied() bool { return r.Removed > 0 && r.Removed+r.tooNew == r.Images }

// OutOfReach reports whether the input has code only in formats that are not rewritten.
func (r *Report) OutOfReach() bool {
	return r.Images == 0 && !r.Empty() && r.LeftAlone[Scanned].Images+r.Blanked.Images == 0
}

// leave counts the code at or under n as left alone.
func (r *Report) leave(n *artifact.Node, why Reason) error {
	for m, err := range n.Modules() {
		if err != nil {
			return err
		}
		for _, image := range m.Images {
			r.leaveImage(image, why)
			r.expect(stampOf(image))
		}
		m.Release()
	}
	return nil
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
	r.tooNew += part.tooNew
	r.CodeBefore += part.CodeBefore
	r.CodeAfter += part.CodeAfter
	r.Unoptimized += part.Unoptimized
	r.Unmapped += part.Unmapped
	r.Blanked.Images += part.Blanked.Images
	r.Blanked.Size += part.Blanked.Size
	r.ForOldLinker += part.ForOldLinker
	r.ToLZ4 += part.ToLZ4
	r.ToZstd += part.ToZstd
	r.FromZstd += part.FromZstd
	r.Spared = catalog.Merge(r.Spared, part.Spared...)
	r.RaisedDriver = r.RaisedDriver || part.RaisedDriver
	for why, amount := range part.LeftAlone {
		r.LeftAlone[why].Images += amount.Images
		r.LeftAlone[why].Size += amount.Size
	}
	for target, count := range part.UnknownTargets {
		r.addUnknown(target, count)
	}
	r.Uncovered = append(r.Uncovered, part.Uncovered...)
	r.stamps = append(r.stamps, part.stamps...)
}

func (r *Report) addUnknown(target arch.Target, count int) {
	if r.UnknownTargets == nil {
		r.UnknownTargets = map[arch.Target]int{}
	}
	r.UnknownTargets[target] += count
}
