package rewrite

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/inventory"
	"github.com/ptxlint/ptxlint/internal/object/splice"
)

// Advise returns the remedies that save at least a hundredth of the GPU code of an input, the largest first. contents
// is its inventory, with the sizes and with no filter. An input that a rewrite would refuse has none.
func Advise(ctx context.Context, in *artifact.Input, contents *inventory.File) ([]Remedy, error) {
	if len(contents.Errors) > 0 || len(contents.Images) == 0 {
		return nil, nil
	}
	a := newAdviser(ctx, in, contents)
	in.SkipScan = true // the inventory has what a scan finds
	if err := a.node(in.Root); errors.Is(err, errSigned) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var remedies []Remedy
	least := max(1, inventory.TotalSize(contents).Stored/100)
	for _, c := range a.candidates {
		asIs := a.candidates[0]
		// In a wheel, a small part of the code may be much of what the archive's own compression leaves.
		addsNothing := c.Action == CompressZstd && c.Code-asIs.Code < least && c.Saving-asIs.Saving <= contents.Size/100
		if c.Worth() >= least && !addsNothing && (c.Code >= least || c.Action == CutZeros) {
			remedies = append(remedies, c.Remedy)
		}
	}
	slices.SortStableFunc(remedies, func(a, b Remedy) int {
		return cmp.Or(cmp.Compare(b.Saving, a.Saving), cmp.Compare(b.Worth(), a.Worth()))
	})
	return remedies, nil
}

var errSigned = errors.New("it is signed")

// An adviser tries the remedies on one file of an input after another.
type adviser struct {
	task       task
	compressor *compressor
	items      map[string]*inventory.Item // by path
	blankable  map[string]int64           // the debug data that strip would blank, by the path of its file
	candidates []*candidate               // the first is CompressAsIs
	gainsAsIs  gains                      // of that one, in the present file
}

// A candidate is a remedy whose savings are being added up.
type candidate struct {
	Remedy
	sampler *sampler
}

func newAdviser(ctx context.Context, in *artifact.Input, contents *inventory.File) *adviser {
	a := &adviser{compressor: newCompressor(CompressOptions{}), items: map[string]*inventory.Item{}, blankable: map[string]int64{}}
	pool := artifact.NewPool[image.Reader](ctx, new(stripper).workers())
	a.task = task{ctx: ctx, pool: pool, reader: pool.Join()}
	var total, strippable, debug int64
	for _, im := range contents.Images {
		a.items[im.Path] = im
		switch {
		case im.Found <= artifact.Section:
			total, debug = total+im.Size, debug+im.Share(im.Parts[image.PartDebug]).Stored
			if gainsByStrip(im) {
				strippable += im.Size
			}
		case im.Found == artifact.Scan && im.Kind == artifact.Cubin && im.Codec == artifact.Raw && !im.Debug:
			a.blankable[im.Member] += im.Parts[image.PartDebug]
			debug += im.Parts[image.PartDebug]
		}
	}
	least := int64(minSample)
	if !in.Named { // a directory may hold thousands
		least /= 16
	}
	propose := func(r Remedy) { a.candidates = append(a.candidates, &candidate{r, newSampler(total, least)}) }
	for _, action := range []Action{CompressAsIs, CompressZstd, CutZeros, DropRelocatable} {
		propose(Remedy{Action: action})
	}
	// Without debug data, strip gains only by compressing PTX again.
	if debug > 0 && debug >= inventory.TotalSize(contents).Stored/200 {
		a.candidates = append(a.candidates, &candidate{Remedy{Action: StripDebug}, newSampler(strippable, least)})
	}
	propose(Remedy{Action: DropJetsons, Dropped: jetsonsOnX86(contents)})
	for _, s := range substitutions(contents) {
		propose(Remedy{Action: DropTargets, Dropped: s.dropped, Substitutes: s.used})
	}
	return a
}

// node adds up what the remedies would save in a file or member.
func (a *adviser) node(n *artifact.Node) error {
	form, _, err := formOf(n)
	if err != nil {
		return err
	}
	switch form {
	case bareImage:
		return a.bareImage(n)
	case bareFatbin:
		return a.file(n, []*artifact.Node{n})
	case hostFile:
		containers, err := childrenOf(n)
		if err != nil {
			return err
		}
		return a.file(n, containers)
	case staticLibrary, zipArchive:
		return a.members(n)
	}
	return nil
}

func (a *adviser) members(n *artifact.Node) error {
	for member, err := range n.Children() {
		if err != nil {
			return err
		}
		if n.Kind == artifact.Zip && isSignature(member.Name) {
			return errSigned
		}
		if err := a.node(member); err != nil {
			return err
		}
	}
	return nil
}

func (a *adviser) bareImage(n *artifact.Node) error {
	for _, c := range a.candidates {
		if c.Action != StripDebug {
			continue
		}
		all, err := a.sample(c, []*artifact.Node{n}, a.debugShare, gainOfStrip)
		if err != nil {
			return err
		}
		c.count(n, all.sum(), all.sum().code)
	}
	return nil
}

// count adds what a file would lose: g of its code, and so many bytes of its length.
func (c *candidate) count(file *artifact.Node, g gain, shorter int64) {
	c.Code += g.code
	c.Unpacked += shorter
	if !isDeflated(file) {
		c.Saving += shorter
	} else if g.deflated != 0 {
		c.Saving += g.deflated
		c.Estimated = true
	}
}

func (a *adviser) file(n *artifact.Node, containers []*artifact.Node) error {
	for _, c := range a.candidates {
		if c.Action == StripDebug {
			c.countBlanks(n, a.blankable[n.Path()])
		}
	}
	file, err := newCodeFile(containers)
	if file == nil {
		return err
	}
	defer file.release()
	cases := make([]gains, len(a.candidates))
	for i, c := range a.candidates {
		if cases[i], err = a.gains(c, file); err != nil {
			return err
		}
	}
	shorter, err := file.shortenedBy(cases)
	if err != nil {
		return err
	}
	for i, c := range a.candidates {
		c.count(n, cases[i].sum(), shorter[i])
		c.Cut = c.Cut || file.IsLinked && shorter[i] > 0
	}
	return nil
}

// countBlanks adds debug data that would become zeros.
func (c *candidate) countBlanks(file *artifact.Node, size int64) {
	const deflateRatio = 6 // of the line tables and PTX text in the cubins of ONNX Runtime 1.22
	c.count(file, gain{size, size / deflateRatio}, 0)
}

// gains returns what each image of a file would lose by a remedy.
func (a *adviser) gains(c *candidate, file *codeFile) (gains, error) {
	switch c.Action {
	case CompressAsIs, CompressZstd:
		return a.compressionGains(c, file)
	case StripDebug:
		return a.sample(c, only(file.images(), func(n *artifact.Node) bool {
			im := a.items[n.Path()]
			return isCompressible(n) && im != nil && gainsByStrip(im)
		}), a.debugShare, gainOfStrip)
	case DropJetsons, DropTargets:
		return a.removalGains(c, only(file.images(), func(n *artifact.Node) bool {
			return isLoadable(n) && n.Kind == artifact.Cubin && slices.Contains(c.Dropped, n.Target())
		}))
	case DropRelocatable:
		if !file.hasRelocatable() || !file.IsLinked {
			return nil, nil
		}
		members, err := file.describe()
		if err != nil {
			return nil, err
		}
		return a.removalGains(c, members.UnusedRelocatable())
	}
	return nil, nil
}

func (a *adviser) compressionGains(c *candidate, file *codeFile) (gains, error) {
	zstd, err := file.surveyCodecs(a.task.reader, false)
	if err != nil {
		return nil, err
	}
	if zstd && c.Action == CompressZstd {
		c.Estimated = c.Estimated || a.candidates[0].Estimated
		return a.gainsAsIs, nil
	}
	all, err := a.sample(c, only(file.images(), isCompressible), storedRatio, func(n *artifact.Node) (gain, error) {
		e, err := a.compressor.smallest(a.task.ctx, n, file.codecFor(n, zstd || c.Action == CompressZstd))
		if err != nil {
			return gain{}, err
		}
		return gainBetween(n, entryContent(n.Entry), entryContent(e))
	})
	if c.Action == CompressAsIs {
		a.gainsAsIs = all
	}
	return all, err
}

// removalGains is exact for the code, and samples only what that takes once deflated.
func (a *adviser) removalGains(c *candidate, images []*artifact.Node) (all gains, err error) {
	all = gains{}
	if len(images) > 0 && isDeflated(images[0]) {
		all, err = a.sample(c, images, storedRatio, func(n *artifact.Node) (gain, error) {
			return gainBetween(n, entryContent(n.Entry), splice.Literal(nil))
		})
		if err != nil {
			return nil, err
		}
	}
	for _, n := range images {
		all[n] = gain{n.Len, all[n].deflated}
	}
	return all, nil
}

func (a *adviser) sample(c *candidate, images []*artifact.Node, likeness func(*artifact.Node) float64,
	measure func(*artifact.Node) (gain, error),
) (gains, error) {
	all, exact, err := c.sampler.estimate(a.task, images, likeness, measure)
	c.Estimated = c.Estimated || !exact
	return all, err
}

func gainsByStrip(im *inventory.Item) bool {
	return im.Kind == artifact.PTX || im.Parts[image.PartDebug] > 0 || im.Source != ""
}

// debugShare is the likeness for strip. Images with no debug data go by how well they are compressed.
func (a *adviser) debugShare(n *artifact.Node) float64 {
	im := a.items[n.Path()]
	if im == nil || im.Parts[image.PartDebug] == 0 {
		return -storedRatio(n)
	}
	return float64(im.Parts[image.PartDebug]) / float64(max(im.Size, 1))
}
