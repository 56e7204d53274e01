package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"qis/internal/app"
	"qis/internal/cli/demo"
)

func demoCommand(where *app.Locations) *cobra.Command {
	var flags serving
	var folder string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Make a small illustrative neuroscience federation, and serve it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			temporary := folder == ""
			if folder, err = demoFolder(folder); err != nil {
				return err
			}
			if temporary {
				defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
			}
			if err := demo.Write(cmd.Context(), folder); err != nil {
				return err
			}
			services, err := demo.StartServices(folder)
			if err != nil {
				return err
			}
			defer services.Close()
			inside := app.Locations{
				Links:   services.Links,
				Config:  cmp.Or(where.Config, filepath.Join(folder, demo.ConfigFile)),
				Catalog: cmp.Or(where.Catalog, filepath.Join(folder, app.DefaultCatalog)),
			}
			return flags.serve(cmd, inside, services.Sources, func(address string) { introduceDemo(cmd.OutOrStdout(), address, folder) })
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().StringVar(&folder, "dir", "", "`folder` for the demo's files; a demo already there is kept (default a temporary one, removed at the end)")
	cmd.AddCommand(alterCommand(), dropCommand())
	return cmd
}

func demoFolder(given string) (string, error) {
	if given == "" {
		return os.MkdirTemp("", "qis-demo-")
	}
	return filepath.Abs(given)
}

func alterCommand() *cobra.Command {
	var folder, source string
	cmd := &cobra.Command{
		Use:     "alter SQL",
		Short:   "Change one of the demo's databases, as its owner might",
		Example: "  qis demo alter --dir DIR " + shellQuote(demo.DropColumn),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := demo.Alter(cmd.Context(), folder, source, args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Done in %s.db.\n", source)
			return nil
		},
	}
	cmd.Flags().StringVar(&folder, "dir", ".", "the demo's `folder`")
	cmd.Flags().StringVar(&source, "source", demo.Receptors, "the `database` to change: pharm, cells or survey")
	return cmd
}

func dropCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:     "drop TYPE.FIELD",
		Short:   "Drop a field from one of the demo's subgraphs, as its owner might",
		Example: "  qis demo drop --dir DIR " + demo.DroppedField,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := demo.DropField(folder, args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Done in %s.\n", file)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&folder, "dir", ".", "the demo's `folder`")
	return cmd
}

func introduceDemo(out io.Writer, address, folder string) {
	fmt.Fprintf(out, `qis is serving %[1]s/graphql
Explore it at %[1]s/graphiql
Curate it at %[1]s/console

The data is illustrative: neurons in one SQLite file, their receptors in another,
genes in a CSV file and studies in two subgraphs, all in %[2]s

To see a query survive a dropped column, do this in another terminal.

1. Run a stored query that joins the three sources:
     curl %[1]s/operations/%[3]s
2. Drop a column that it shows, without telling qis:
     %[4]s demo alter --dir %[5]s %[6]s
3. Run the query again. The same rows come back, with location null and a notice.

A subgraph may drop a field too. Ask GraphiQL for
     %[7]s
before and after this:
     %[4]s demo drop --dir %[5]s %[8]s

Ctrl-C stops the demo.
`, address, folder, demo.Showcase, invocation(), shellQuote(folder), shellQuote(demo.DropColumn), demo.Federated, demo.DroppedField)
}

// invocation is how the user runs this program.
func invocation() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ."
	}
	return shellQuote(os.Args[0])
}

var shellWord = regexp.MustCompile(`^[\w./:@+-]+$`)

func shellQuote(text string) string {
	if shellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
