package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/explain"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
	"github.com/ptxlint/ptxlint/internal/report/manual"
	"github.com/ptxlint/ptxlint/internal/wording"
)

const maxLogSize = 16 << 20

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain RULE|ERROR|INSTRUCTION",
		Short: "Describe a rule or an instruction, or give the usual causes of a CUDA or OptiX error",
		Long: `Describe a rule, or give the usual causes of a CUDA or OptiX error and the command that finds out which.
An error may be a name, a number, or a message; - reads a log from standard input.
For an instruction, or the start of one, it gives the forms and the targets that have each.`,
		Example: `  ptxlint explain double-promotion
  ptxlint explain CUDA_ERROR_INVALID_PTX
  ptxlint explain 209
  ptxlint explain ld.global
  ptxlint explain no kernel image is available
  python train.py 2>&1 | ptxlint explain -`,
		ValidArgsFunction: func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			offers := slices.DeleteFunc(explainable(), func(name string) bool { return !strings.HasPrefix(name, typed) })
			return offers, cobra.ShellCompDirectiveNoFileComp
		},
	}
	output := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if instruction := isa.Describe(spellingIn(strings.Join(args, " "))); instruction != nil {
			if *output == formatJSON {
				return manual.WriteJSON(a.out, nil, nil, instruction)
			}
			fmt.Fprint(a.out, instruction)
			return nil
		}
		foundRules, foundErrors, err := a.lookUp(cmd.Context(), args)
		if err != nil {
			return err
		}
		if *output == formatJSON {
			return manual.WriteJSON(a.out, foundRules, foundErrors, nil)
		}
		gap := ""
		for _, r := range foundRules {
			fmt.Fprint(a.out, gap)
			manual.WriteRule(a.out, r)
			gap = "\n\n"
		}
		for _, e := range foundErrors {
			fmt.Fprint(a.out, gap)
			manual.WriteError(a.out, e)
			gap = "\n\n"
		}
		return nil
	}
	return cmd
}

// spellingIn takes the operands off an instruction that was pasted whole. A message may start with a word such as call
// or set too, so that needs a modifier.
func spellingIn(text string) string {
	text = strings.TrimSuffix(strings.TrimSpace(text), ";")
	if words := strings.Fields(text); len(words) > 0 && strings.Contains(strings.TrimSuffix(words[0], "."), ".") {
		return words[0]
	}
	return text
}

func explainable() []string {
	var all []string
	for _, r := range allRules() {
		all = append(all, r.Name)
	}
	return slices.Concat(all, explain.Names(), isa.Mnemonics())
}

// lookUp takes the arguments as names of rules or groups if all of them are, and otherwise as one message.
func (a *app) lookUp(ctx context.Context, args []string) ([]*lint.Rule, []*explain.Error, error) {
	text := strings.TrimSpace(strings.Join(args, " "))
	switch text {
	case "":
		return nil, nil, errors.New("give a rule or an error, such as double-promotion or 209; ptxlint rules lists the rules")
	case "-":
		log, err := a.readWhole(ctx, "-", maxLogSize)
		if found := explain.Find(string(log)); err != nil || len(found) > 0 {
			return nil, found, err
		}
		return nil, nil, errors.New("standard input has no CUDA or OptiX error that ptxlint knows")
	}
	var named []*lint.Rule
	for _, arg := range args {
		arg = strings.ToLower(arg)
		matching := slices.DeleteFunc(allRules(), func(r *lint.Rule) bool { return r.Name != arg && (r.Group != arg || arg == "") })
		named = append(named, matching...)
		if len(matching) == 0 {
			named = nil
			break
		}
	}
	if len(named) > 0 {
		return named, nil, nil
	}
	if found := explain.Find(text); len(found) > 0 {
		return nil, found, nil
	}
	if p := isa.LookupText(spellingIn(text)).Check(new(isa.Env), nil); p != nil && p.Kind == isa.BadModifier {
		return nil, nil, errors.New(strings.TrimSuffix(p.Msg+"; "+p.Help, "; "))
	}
	if _, err := catalog.ParseGPUs(text); err == nil && strings.ContainsFunc(text, unicode.IsLetter) {
		return nil, nil, fmt.Errorf("%[1]q names a GPU; ptxlint compat PATH --gpu %[1]q says whether a file or an environment runs on it", wording.Clip(text, 80))
	}
	hint := wording.Suggest(text, explainable())
	if hint == "" {
		hint = "it knows the rules of ptxlint rules, and the errors that GPU code itself can cause; " +
			"ptxlint compat FOLDER --gpu native says whether an installation suits this machine"
	}
	return nil, nil, fmt.Errorf("%q is not a rule or an error that ptxlint knows; %s", wording.Clip(text, 80), hint)
}
