package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// Statement is the SQL for a tree.
type Statement struct {
	Text string
	// Bindings has an entry for each placeholder, in order.
	Bindings []Binding
	// Columns are those asked for. The result has Witnesses next, and may have one more at its end, which means nothing.
	Columns []Term
	// Witnesses are null columns that show the type of each stored column that is read, and not returned as it is.
	Witnesses []Term
}

// Binding is the origin of one parameter: a value, or one or more sets side by side.
type Binding struct {
	// Parts are each a *query.Const or a query.Param.
	Parts []query.Expr
	IsSet bool
	// As is set where the value is to be read as a type of the source's own, and not as text.
	As *query.Comparison
	// Labels is set where the value is tested for equality with an enum. A value that is none of them matches no row.
	Labels map[string]bool
}

// Arg is the value of one of the parts, in a run with the given arguments.
func (b Binding) Arg(part int, args []query.Arg) query.Arg {
	if param, ok := b.Parts[part].(query.Param); ok {
		return args[param.Index]
	}
	return b.Parts[part].(*query.Const).Arg
}

// Generate writes the statement that gives the columns of a tree, or returns sources.ErrDeclined.
// Any truths are conditions of the connector's own, which hold for every row.
func Generate(dialect Dialect, tree query.Node, columns []query.Ref, truths ...string) (*Statement, error) {
	g := newGenerator(dialect)
	g.tree = tree
	b := g.node(tree)
	if g.declined {
		return nil, sources.ErrDeclined
	}
	b.where = append(b.where, truths...)
	terms := g.terms(query.AsExprs(columns), b.scope)
	items := Forms(dialect, terms, Output)
	witnesses := g.witnesses(terms, items)
	for _, witness := range witnesses {
		items = append(items, witness.SQL)
	}
	text := g.checked(g.render(b, items, nil))
	if g.declined {
		return nil, sources.ErrDeclined
	}
	text, bindings := g.numberParameters(text)
	return &Statement{Text: text, Bindings: bindings, Columns: terms, Witnesses: witnesses}, nil
}

type generator struct {
	dialect  Dialect
	traits   Traits
	declined bool
	// comparisons describes the slots of tree, once something has asked.
	tree        query.Node
	comparisons query.Comparisons
	aliases     int
	bindings    []Binding
	// linked has the SQL that stands for some parameters, by their indexes.
	linked map[int]string
	// enclosing holds the rows around the subquery that is being written.
	enclosing []scope
	scans     []*query.Scan
	// written is the name of the table that a write changes, which no alias may hide.
	written string
	// copied, if it is set, names a table that must be read through a copy, as must any view, which may be over it.
	copied *catalog.TableName
}

// checked notes whether the dialect has declined any part of sql.
func (g *generator) checked(sql string) string {
	g.declined = g.declined || strings.Contains(sql, Declined)
	return sql
}

func (g *generator) alias() string {
	g.aliases++
	alias := "t" + strconv.Itoa(g.aliases)
	if strings.EqualFold(alias, g.written) {
		return g.alias()
	}
	return alias
}

// bind gives a stand-in for a placeholder. Its number is not known yet, since some never reach the text.
func (g *generator) bind(binding Binding) string {
	if param, ok := binding.Parts[0].(query.Param); ok && g.linked[param.Index] != "" {
		return g.linked[param.Index]
	}
	index := slices.IndexFunc(g.bindings, func(b Binding) bool {
		return b.IsSet == binding.IsSet && b.As == binding.As && slices.Equal(b.Parts, binding.Parts)
	})
	if index < 0 {
		index = len(g.bindings)
		g.bindings = append(g.bindings, binding)
	}
	return marker + strconv.Itoa(index) + marker
}

func (g *generator) numberParameters(text string) (string, []Binding) {
	var used []Binding
	numbers := make([]int, len(g.bindings))
	pieces := strings.Split(text, marker)
	for i := 1; i < len(pieces); i += 2 {
		index, _ := strconv.Atoi(pieces[i])
		if numbers[index] == 0 {
			used = append(used, g.bindings[index])
			numbers[index] = len(used)
		}
		pieces[i] = g.dialect.Placeholder(numbers[index])
	}
	return strings.Join(pieces, ""), used
}
