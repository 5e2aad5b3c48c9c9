package rewrite

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ptxlint/ptxlint/internal/artifact"
)

// host rewrites the containers of a host file, or of a file of containers in a row.
func (p *Plan) host(n *artifact.Node) (*content, error) {
	containers, patches, err := p.containers(n)
	if err != nil || len(patches) == 0 {
		return nil, err
	}
	if n.Kind == artifact.Fatbins {
		return splice(n.Reader(), patches)
	}
	for _, patch := range patches {
		if room := patch.end - patch.off; patch.with.size > room {
			return nil, fmt.Errorf("%s: the fatbin at offset %d would grow from %d to %d bytes, and a host file has no room for that",
				n.Path(), patch.off, room, patch.with.size)
		}
	}
	if n.Kind == artifact.ELF {
		if c, err := shrinkObject(n, containers, patches); c != nil || err != nil {
			return c, inFile(n, err)
		}
	}
	return p.inPlace(n, patches)
}

// inPlace leaves each container where it starts, and fills the room that it no longer needs with zeros. No pointer,
// relocation or header changes, so this suits every format.
func (p *Plan) inPlace(n *artifact.Node, patches []patch) (*content, error) {
	for i, patch := range patches {
		freed := patch.end - patch.off - patch.with.size
		patches[i].with = concat(patch.with, zeros(freed))
		p.Zeroed += freed
	}
	if n.Kind == artifact.PE {
		c, err := p.finishPE(n, patches)
		return c, inFile(n, err)
	}
	c, err := splice(n.Reader(), patches)
	return c, inFile(n, err)
}

// containers rewrites the containers of n in parallel. It returns them all, and patches for those that change.
func (p *Plan) containers(n *artifact.Node) (containers []*artifact.Node, patches []patch, err error) {
	type job struct {
		node    *artifact.Node
		content *content
		report  Report
		err     error
	}
	var jobs []*job
	for child, err := range n.Children() { // they lie in n, so they outlive the loop
		if err != nil {
			return nil, nil, err
		}
		jobs = append(jobs, &job{node: child})
	}
	var group errgroup.Group
	var failed atomic.Bool
	group.SetLimit(workers())
	for _, j := range jobs {
		if _, reachable := reach(j.node); reachable && !failed.Load() && p.ctx.Err() == nil {
			group.Go(func() error {
				if j.content, j.err = p.container(j.node, &j.report); j.err != nil {
					failed.Store(true)
				}
				return nil
			})
		}
	}
	_ = group.Wait() // the error of the first job in order counts, not the first in time
	parts := make([]*Report, len(jobs))
	for i, j := range jobs {
		if why, reachable := reach(j.node); !reachable {
			j.err = j.report.leave(j.node, why)
		} else {
			containers = append(containers, j.node)
		}
		if err := cmp.Or(j.err, p.ctx.Err()); err != nil {
			return nil, nil, err
		}
		if parts[i] = &j.report; j.content != nil {
			patches = append(patches, patch{j.node.Off, j.node.Off + j.node.Len, *j.content})
		}
	}
	p.addContainers(parts)
	return containers, patches, nil
}

// reach reports whether a child of a host file may be rewritten, and if not, why. The program's own code loads what
// only a scan finds, and may know its size or link it for another GPU.
func reach(child *artifact.Node) (Reason, bool) {
	if child.Found == artifact.Scan {
		return Scanned, false
	}
	return InOffload, child.Kind == artifact.Fatbin
}

// inFile adds the path of n to an error that lacks it.
func inFile(n *artifact.Node, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", n.Path(), err)
	}
	return nil
}
