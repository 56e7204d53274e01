package persisted

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qis/catalog"
)

// Load reads files, and folders with all that is below them. Any .graphql file may use the fragments of another.
func Load(paths ...string) ([]Operation, error) {
	l := loader{named: map[definitionName]definition{}}
	for _, root := range paths {
		// The separator makes the walk follow a root that is a link to a folder.
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root += string(filepath.Separator)
		}
		l.note(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), ".")
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err == nil && !hidden && !entry.IsDir():
				l.note(l.file(path, path == root))
			}
			return err
		}))
	}
	for _, operation := range l.written {
		l.assemble(operation)
	}
	return l.distinct(), errors.Join(l.mistakes...)
}

type definitionName struct {
	name     string
	fragment bool
}

type loader struct {
	named map[definitionName]definition
	// written are the operations of .graphql files, which wait for their fragments.
	written    []definition
	operations []Operation
	mistakes   []error
}

func (l *loader) note(err error) {
	if err != nil {
		l.mistakes = append(l.mistakes, err)
	}
}

// file reads one file. One of another kind is a mistake only if it was asked for by name.
func (l *loader) file(path string, asked bool) error {
	extension := strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{".graphql", ".gql", ".json"}, extension) {
		if asked {
			return fmt.Errorf("%s is not a folder, a .graphql file or a .json manifest", path)
		}
		return nil
	}
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return err
	}
	if extension == ".json" {
		operations, err := readManifest(path, text)
		l.operations = append(l.operations, operations...)
		return err
	}
	// A checkout with other line endings must give the same hashes.
	definitions, err := split(path, strings.ReplaceAll(string(text), "\r\n", "\n"))
	for _, d := range definitions {
		l.note(l.define(d))
	}
	return err
}

func (l *loader) define(d definition) error {
	name := definitionName{d.name, d.fragment}
	if d.name == "" {
		return fmt.Errorf("%s: the operation needs a name to be called by, as in `query Albums { … }`", d.place)
	}
	if first, twice := l.named[name]; twice {
		return fmt.Errorf("%s: %s is defined twice: also at %s", d.place, d.name, first.place)
	}
	if l.named[name] = d; !d.fragment {
		l.written = append(l.written, d)
	}
	return nil
}

// assemble puts after an operation the fragments that it needs, in the order of their first use.
func (l *loader) assemble(operation definition) {
	texts, seen := []string{operation.text}, map[string]bool{}
	var gather func(ast.SelectionSet)
	gather = func(set ast.SelectionSet) {
		for _, selection := range set {
			switch selection := selection.(type) {
			case *ast.Field:
				gather(selection.SelectionSet)
			case *ast.InlineFragment:
				gather(selection.SelectionSet)
			case *ast.FragmentSpread:
				if fragment, found := l.named[definitionName{selection.Name, true}]; !found {
					l.note(fmt.Errorf("%s: operation %s uses fragment %s, which no file defines", operation.place, operation.name, selection.Name))
				} else if !seen[selection.Name] {
					seen[selection.Name], texts = true, append(texts, fragment.text)
					gather(fragment.selections)
				}
			}
		}
	}
	gather(operation.selections)
	text := strings.Join(texts, "\n\n")
	l.operations = append(l.operations, Operation{catalog.Operation{ID: catalog.Hash(text), Name: operation.name, Text: text}, operation.place})
}

// distinct drops the repeats that the manifests of a client's successive releases have.
func (l *loader) distinct() []Operation {
	byID := map[string]Operation{}
	return slices.DeleteFunc(l.operations, func(operation Operation) bool {
		first, twice := byID[operation.ID]
		if !twice {
			byID[operation.ID] = operation
		} else if first.Text != operation.Text {
			l.note(fmt.Errorf("%s: another operation has this id, at %s", operation.Place, first.Place))
		}
		return twice
	})
}
