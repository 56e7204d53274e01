package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/spf13/cobra"

	"qis/catalog"
	"qis/internal/app"
	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/engine/sqltext"
	"qis/versioning"
)

//go:embed init.yaml.tmpl
var initText string

var initTemplate = template.Must(template.New("qis.yaml").Funcs(template.FuncMap{"scalar": yamlScalar}).Parse(initText))

// starter is what a first qis.yaml says.
type starter struct {
	Sources []starterSource
	Links   []starterLink
	// Table is one that exists, as SQL spells it, for the examples.
	Table string
}

type starterSource struct {
	Name, URL string
	// Variable, if any, stands in for a URL that may hold a secret.
	Variable string
	Tables   string
	// Notes tell of its open questions, and of the files that are passed over.
	Notes []string
}

type starterLink struct {
	From, To, Reverse string
	Cast              bool
	Found, Sampled    int
}

func initCommand(where *app.Locations) *cobra.Command {
	return &cobra.Command{
		Use:     "init SOURCE...",
		Short:   "Write a commented qis.yaml for some sources",
		Long:    "Write a commented qis.yaml for some sources, with the links that their data suggests.\n" + sourceHelp,
		Example: "  qis init shop.db genes.tsv music=postgres://localhost/music",
		RunE: func(cmd *cobra.Command, args []string) error {
			path := cmp.Or(where.Config, app.DefaultConfig)
			if app.Exists(path) {
				return fmt.Errorf("%s exists: edit it, or name a new file with --config", path)
			}
			if len(args) == 0 {
				return fmt.Errorf("name at least one source, as in: %s", strings.TrimSpace(cmd.Example))
			}
			found, err := survey(cmd.Context(), args, filepath.Dir(path), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			var text bytes.Buffer
			if err := initTemplate.Execute(&text, found); err != nil {
				return err
			}
			if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
				return err
			}
			found.explain(cmd.OutOrStdout(), path, where.Config != "")
			return nil
		},
	}
}

// survey reads the sources, for a file in some folder.
func survey(ctx context.Context, args []string, folder string, stderr io.Writer) (*starter, error) {
	settings := config.Default()
	if err := app.AddSources(settings, args); err != nil {
		return nil, err
	}
	// There is no catalog of this name, so one is kept in memory, whatever the folder holds.
	mode := app.Mode{Ephemeral: true, Log: slog.New(slog.DiscardHandler), Progress: terminal.progressOf}
	opened, err := app.Open(ctx, app.Locations{Catalog: rand.Text()}, settings, mode)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	warn(stderr, opened)

	found := &starter{Table: "SOURCE.TABLE"}
	for _, source := range slices.Backward(settings.Sources) {
		captured := opened.Catalog(ctx).Source(source.Name)
		described := describeSource(source, captured, folder)
		described.Notes = notesOn(ctx, opened, source.Name)
		found.Sources = append(found.Sources, described)
		if captured != nil && captured.Service == nil && len(captured.Tables) > 0 {
			found.Table = sqltext.Spell(source.Name, captured.Tables[0].Name.Name)
		}
	}
	slices.Reverse(found.Sources)
	const tries = 50
	suggested, err := opened.Curator.SuggestLinks(access.With(ctx, access.Owner), "", tries)
	if err != nil {
		return nil, err
	}
	reverses := reverseNames{}
	for _, link := range suggested.Links {
		found.Links = append(found.Links, starterLink{link.From.String(), link.To.String(), reverses.claim(link.LinkCandidate), link.Cast, link.Found, link.Sampled})
	}
	return found, nil
}

// notesOn gives each note on one line, so that it stays within its comment.
func notesOn(ctx context.Context, opened *app.App, source string) (notes []string) {
	for _, question := range opened.Curator.Questions(access.With(ctx, access.Owner)) {
		if question.Source == source {
			notes = append(notes, "Question: "+question.Message)
		}
	}
	for _, file := range opened.Current().Sources.Find(source).Health().PassedOver {
		notes = append(notes, "Passed over: "+file.Name+": "+file.Reason)
	}
	if captured := opened.Catalog(ctx).Source(source); captured != nil && captured.Service != nil {
		for _, problem := range captured.Service.Problems {
			notes = append(notes, "Problem: "+problem)
		}
	}
	for i, note := range notes {
		notes[i] = strings.Join(strings.FieldsFunc(note, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
	}
	return notes
}

func describeSource(source config.Source, captured *catalog.Source, folder string) starterSource {
	described := starterSource{Name: source.Name, URL: source.URL, Tables: "could not be read"}
	switch {
	case !config.IsURL(source.URL):
		described.URL = relativeTo(folder, source.URL)
	case strings.ContainsAny(source.URL, "@?"):
		described.Variable = strings.ToUpper(catalog.Spell(source.Name)) + "_URL"
	}
	if captured != nil {
		const mostNamed = 8
		var names []string
		for _, table := range captured.Tables[:min(len(captured.Tables), mostNamed)] {
			names = append(names, yamlScalar(table.Name.String()))
		}
		if more := len(captured.Tables) - mostNamed; more > 0 {
			names = append(names, fmt.Sprintf("and %d more", more))
		}
		described.Tables = "tables: " + cmp.Or(strings.Join(names, ", "), "none")
		if captured.Service != nil {
			described.Tables = "a GraphQL service, with the types: " + cmp.Or(strings.Join(names, ", "), "none")
		}
	}
	return described
}

// relativeTo keeps an absolute path, and makes any other hold from a folder.
func relativeTo(folder, path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil || filepath.IsAbs(path) {
		return path
	}
	folder, _ = filepath.Abs(folder)
	relative, err := filepath.Rel(folder, absolute)
	if err != nil {
		return absolute
	}
	return filepath.ToSlash(relative)
}

var bareScalar = regexp.MustCompile(`^[A-Za-z_.][\w./-]*$`)

// yamlScalar writes text on one line, so that qis.yaml reads it back as it is.
func yamlScalar(text string) string {
	if bareScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(strings.ReplaceAll(text, "${", "$${"))
}

func (s *starter) explain(out io.Writer, path string, named bool) {
	fmt.Fprintf(out, "Wrote %s.\n", path)
	for _, source := range s.Sources {
		for _, note := range source.Notes {
			fmt.Fprintf(out, "%s: %s\n", source.Name, note)
		}
		if source.Variable != "" {
			fmt.Fprintf(out, "The URL of %s may hold a secret, so it is left out: set %s to it.\n", source.Name, source.Variable)
		}
	}
	command := "qis serve"
	if named {
		command += " --config " + shellQuote(path)
	}
	fmt.Fprintf(out, "Next, run: %s\n", command)
}

// reverseNames has those that links have been given, by the table that gets the field.
type reverseNames map[catalog.ID][]string

// claim names a link's list after the table that its rows are of, and if need be after the column too.
func (r reverseNames) claim(link versioning.LinkCandidate) string {
	owner := link.To.Table
	taken := func(name string) bool {
		return owner.HasField(name) || owner.HasField(name+catalog.SuffixAggregate) || slices.Contains(r[owner.ID], name)
	}
	name := link.From.Table.Name.Name
	if taken(catalog.Spell(name)) {
		name += "_by_" + link.From.Column.Name
	}
	name = catalog.FreeName(name, link.From.String(), taken)
	r[owner.ID] = append(r[owner.ID], name)
	return name
}
