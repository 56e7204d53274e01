package vocabulary

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"qis/query/scalar"
)

// graphDocument is the part of OBO Graphs JSON that qis reads.
type graphDocument struct {
	Graphs []struct {
		Meta  struct{ Version string }
		Nodes []graphNode
		Edges []struct{ Sub, Subj, Pred, Obj string }
	}
}

type graphNode struct {
	ID, Lbl, Type string
	Meta          struct {
		Definition                    struct{ Val string }
		Synonyms, BasicPropertyValues []struct{ Pred, Val string }
		Deprecated                    bool
	}
}

func (b *builder) readGraphs(text io.Reader) error {
	all, err := wholeText(text)
	if err != nil {
		return err
	}
	var document graphDocument
	if err := json.Unmarshal(all, &document); err != nil {
		return jsonError(all, err)
	}
	if document.Graphs == nil {
		return errors.New(`it is JSON, but has no "graphs", as OBO Graphs JSON does`)
	}
	for _, graph := range document.Graphs {
		b.Version = cmp.Or(b.Version, graph.Meta.Version)
		for i, node := range graph.Nodes {
			if node.ID == "" {
				return fmt.Errorf("node %d has no id", i+1)
			}
			switch strings.ToUpper(strings.TrimSpace(node.Type)) {
			case "CLASS", "":
				b.addClass(node)
			case "PROPERTY", "INDIVIDUAL":
				b.relationNames[Compact(node.ID)] = node.Lbl
			default:
				return fmt.Errorf("the type of node %d must be CLASS, PROPERTY or INDIVIDUAL, not %s", i+1, scalar.Excerpt(node.Type))
			}
		}
	}
	for _, graph := range document.Graphs {
		for _, edge := range graph.Edges {
			child, parent := Compact(cmp.Or(edge.Sub, edge.Subj)), Compact(edge.Obj)
			switch term := b.terms[child]; {
			case term == nil:
			case edge.Pred == "is_a" || edge.Pred == "rdfs:subClassOf" || edge.Pred == rdfs+"subClassOf":
				term.Parents = append(term.Parents, parent)
			default:
				b.relate(child, Compact(edge.Pred), parent)
			}
		}
	}
	return nil
}

func (b *builder) addClass(node graphNode) {
	term := b.term(Compact(node.ID))
	b.label(term, node.Lbl, 0)
	b.define(term, node.Meta.Definition.Val, 0)
	term.Obsolete = term.Obsolete || node.Meta.Deprecated
	for _, synonym := range node.Meta.Synonyms {
		term.addSynonym(synonym.Val, synonym.Pred == "hasExactSynonym" || synonym.Pred == oboInOwl+"hasExactSynonym")
	}
	for _, property := range node.Meta.BasicPropertyValues {
		term.refer(property.Pred, property.Val)
	}
}

func jsonError(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not valid JSON: %w", line(syntax.Offset), err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: in OBO Graphs JSON, %s cannot be a JSON %s", line(mistyped.Offset), mistyped.Field, mistyped.Value)
	}
	return err
}
