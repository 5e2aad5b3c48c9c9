package cli

import (
	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/cli/firstword"
)

func (a *app) constructors() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"compat":        a.compatCommand,
		"compress":      a.compressCommand,
		"diff":          a.diffCommand,
		"embed":         a.embedCommand,
		"explain":       a.explainCommand,
		"extract":       a.extractCommand,
		"inspect":       a.inspectCommand,
		"lint":          a.lintCommand,
		"pack":          a.packCommand,
		"prune":         a.pruneCommand,
		"rules":         a.rulesCommand,
		"server":        a.serverCommand,
		"size":          a.sizeCommand,
		"strip":         a.stripCommand,
		verifyChildName: a.verifyChildCommand,
		"verify":        a.verifyCommand,
	}
}

// commandsFor returns the commands that a command line may need. Where its first word settles that, the others are not
// made, which saves a thirtieth of a small run.
func (a *app) commandsFor(args []string) (commands []*cobra.Command) {
	constructors := a.constructors()
	if len(args) > 0 {
		if construct, ok := constructors[firstword.Command(args[0])]; ok {
			return []*cobra.Command{construct()}
		}
	}
	for _, construct := range constructors {
		commands = append(commands, construct()) // cobra sorts them
	}
	return commands
}
