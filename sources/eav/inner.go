package eav

import (
	"context"
	"errors"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// inner is one capture of the source that holds the facts.
type inner struct {
	connector sources.Connector
	captured  *catalog.Schema
}

// column is a column of the inner source.
type column struct {
	*catalog.ColumnDef
	// needsFit is set where the source computes with the column only once told to overlook mistyped cells.
	needsFit bool
}

func (in inner) column(table *catalog.CapturedTable, def *catalog.ColumnDef) *column {
	c := &column{ColumnDef: def}
	if def.Lossy {
		var slots query.Slots
		scan := &query.Scan{Def: &table.TableDef}
		fitted := query.Computed{Expr: query.Apply(query.OpFit, def.Type, read(&slots, scan, c)), Ref: slots.New(def.Type)}
		_, err := in.compile(&query.Project{Input: scan, Columns: []query.Computed{fitted}}, fitted.Ref)
		c.needsFit = err == nil
	}
	return c
}

// operand is a slot that holds the column, in the form that its source will group and aggregate.
func (c *column) operand(ref query.Ref) query.Expr {
	if c.needsFit {
		return query.Apply(query.OpFit, ref.Of, ref)
	}
	return ref
}

func (in inner) compile(tree query.Node, columns ...query.Ref) (sources.Statement, error) {
	return in.connector.Compile(tree, columns, in.captured.Fingerprint)
}

// each visits the rows of a tree. Their values last only for the visit.
func (in inner) each(ctx context.Context, tree query.Node, columns []query.Ref, visit func([]scalar.Value)) error {
	statement, err := in.compile(tree, columns...)
	if errors.Is(err, sources.ErrDeclined) {
		return &fault{message: "the source cannot compare the columns that it names"}
	} else if err != nil {
		return err
	}
	return statement.Run(ctx, nil, visitor(visit))
}

// visitor is a Sink that takes an unreadable cell for a null.
type visitor func([]scalar.Value)

func (v visitor) Row(values []scalar.Value) error {
	v(values)
	return nil
}

func (visitor) Unreadable(int) {}

// read adds a column to a scan that is being built.
func read(slots *query.Slots, scan *query.Scan, c *column) query.Ref {
	ref := slots.New(c.Type)
	scan.Columns = append(scan.Columns, query.ScanColumn{Ref: ref, Def: c.ColumnDef})
	return ref
}

func readAll(slots *query.Slots, scan *query.Scan, columns []*column) []query.Ref {
	refs := make([]query.Ref, len(columns))
	for i, c := range columns {
		refs[i] = read(slots, scan, c)
	}
	return refs
}

// group groups rows by columns that are in the slots refs, and gives the slots of the keys.
func group(slots *query.Slots, input query.Node, columns []*column, refs []query.Ref, calls ...query.AggregateCall) (query.Node, []query.Ref) {
	keys := slices.Clone(refs)
	var fitted []query.Computed
	for i, c := range columns {
		if c.needsFit {
			keys[i] = slots.New(c.Type)
			fitted = append(fitted, query.Computed{Ref: keys[i], Expr: c.operand(refs[i])})
		}
	}
	return &query.Aggregate{Input: project(input, fitted), Keys: keys, Calls: calls}, keys
}

func project(input query.Node, columns []query.Computed) query.Node {
	if len(columns) == 0 {
		return input
	}
	return &query.Project{Input: input, Columns: columns}
}

func is(ref query.Ref, text string) query.Expr {
	return query.Test(query.OpEq, ref, query.Literal(ref.Of, text))
}

func among(ref query.Ref, texts []string) query.Expr {
	if len(texts) == 1 {
		return is(ref, texts[0])
	}
	set := &query.Const{Of: ref.Of, IsSet: true}
	for _, text := range texts {
		set.Set = append(set.Set, scalar.Text(text))
	}
	return query.Test(query.OpIn, ref, set)
}

// amongArgs is true where the keys are among the sets that a run's arguments hold, side by side.
func amongArgs(keys []query.Ref) query.Expr {
	operands := query.AsExprs(keys)
	for i, key := range keys {
		if key.Of.Integer() {
			key.Of = catalog.BigInt.Type() // the table of entities may have the wider keys
		}
		operands = append(operands, query.Param{Index: i, Of: key.Of, IsSet: true})
	}
	return query.Test(query.OpIn, operands...)
}

// appendKey appends bytes that are the same for two entities only if they are equal. It is false for a key with a null.
func appendKey(dst []byte, columns []*column, key []scalar.Value) ([]byte, bool) {
	for i, c := range columns {
		if key[i] == nil {
			return dst, false
		}
		part := scalar.Normal(c.Type, key[i])
		dst = append(append(dst, byte(len(part)), byte(len(part)>>8), byte(len(part)>>16)), part...)
	}
	return dst, true
}

func cloneAll(values []scalar.Value) []scalar.Value {
	clones := make([]scalar.Value, len(values))
	for i, value := range values {
		clones[i] = value.Clone()
	}
	return clones
}
