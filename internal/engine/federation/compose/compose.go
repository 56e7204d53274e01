package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/subgraph"
	"qis/query"
)

// composer is the work of one composition.
type composer struct {
	*Graph
	conflicts []string
}

// Compose merges subgraphs. The graph is of no use if there are conflicts, each of which names its subgraphs.
func Compose(subgraphs []*subgraph.Subgraph) (_ *Graph, conflicts []string) {
	c := &composer{Graph: &Graph{Subgraphs: subgraphs, byName: map[string]*Type{}}}
	for _, step := range []func(){c.collectTypes, c.mergeTypes, c.checkAPI} {
		if step(); c.conflicts != nil {
			break // the next step would only report what follows from these
		}
	}
	return c.Graph, c.conflicts
}

func (c *composer) conflict(format string, args ...any) {
	c.conflicts = append(c.conflicts, fmt.Sprintf(format, args...))
}

func kindOf(local *subgraph.Type) ast.DefinitionKind {
	if local.InterfaceObject {
		return ast.Interface
	}
	return local.Kind
}

func describeKind(kind ast.DefinitionKind) string {
	return strings.ReplaceAll(strings.ToLower(string(kind)), "_", " ")
}

// collectTypes gathers the declarations of each name, with all that does not depend on other types.
func (c *composer) collectTypes() {
	for i, s := range c.Subgraphs {
		for _, local := range s.Types {
			t := c.byName[local.Name]
			if t == nil {
				t = &Type{Definition: &ast.Definition{Kind: kindOf(local), Name: local.Name, Position: local.Position}}
				t.In = make([]*subgraph.Type, len(c.Subgraphs))
				c.Types = append(c.Types, t)
				c.byName[t.Name] = t
				t.ID = int32(len(c.Types))
			}
			if kindOf(local) != t.Kind {
				c.conflict("%s is of the kind %s in %s, and %s in %s",
					t.Name, describeKind(t.Kind), c.Named(t.Holders()...), describeKind(kindOf(local)), c.Named(i))
				continue
			}
			t.In[i] = local
			t.Description = cmp.Or(t.Description, local.Description)
			t.Directives = mergeDirectives(t.Directives, local.Directives)
			t.Interfaces = query.AppendNew(t.Interfaces, local.Interfaces...)
			t.Types = query.AppendNew(t.Types, local.Types...)
		}
	}
	for _, t := range c.Types {
		c.findPossible(t)
	}
}

func (c *composer) findPossible(t *Type) {
	if t.Kind == ast.Object {
		t.Possible = []*Type{t}
		for _, name := range t.Interfaces {
			if abstract := c.Type(name); abstract != nil && abstract.Kind == ast.Interface {
				abstract.Possible = append(abstract.Possible, t)
			}
		}
	}
	for _, name := range t.Types {
		if member := c.Type(name); member != nil && member.Kind == ast.Object {
			t.Possible = append(t.Possible, member)
		}
	}
}

func (c *composer) mergeTypes() {
	uses := c.enumUses()
	for _, t := range c.Types {
		switch t.Kind {
		case ast.Object, ast.Interface:
			c.mergeOutputs(t)
		case ast.InputObject:
			c.mergeInputObject(t)
		case ast.Enum:
			c.mergeEnum(t, uses[t.Name])
		case ast.Scalar, ast.Union:
		}
	}
	for _, t := range c.Types {
		if t.Kind == ast.Interface {
			c.spreadInterfaceObjects(t)
		}
		for _, i := range t.Holders() {
			c.Uneven = c.Uneven || t.IsAbstractType() && len(c.PossibleIn(i, t.In[i])) != len(t.Possible)
		}
	}
}

// mergeDirectives keeps the first directive of each name.
func mergeDirectives(merged, more ast.DirectiveList) ast.DirectiveList {
	for _, directive := range more {
		if merged.ForName(directive.Name) == nil {
			merged = append(slices.Clip(merged), directive)
		}
	}
	return merged
}
