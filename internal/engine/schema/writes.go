package schema

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/query"
)

// WriteRoot is a generated field of Mutation.
type WriteRoot struct {
	Table *catalog.Table
	Kind  query.WriteKind
	// Suffix is empty for a write of any number of rows, or else catalog.SuffixOne, SuffixByKey or SuffixMany.
	Suffix string
}

// Rights lists the columns of a table that a kind of write may set. It is false where that is not allowed.
// They may be columns that the schema's table lacks, since a role need not read all that it writes.
type Rights func(catalog.ID, query.WriteKind) ([]*catalog.Column, bool)

// The fields of a write's result.
const (
	AffectedRows = "affected_rows"
	Returning    = "returning"
)

// writeBuilder adds the writes of one table.
type writeBuilder struct {
	*builder
	source *catalog.Source
	table  *catalog.Table
}

// AddWrites adds the writes that some rights allow. It must come before the schema is shared.
func (s *Schema) AddWrites(rights Rights) {
	b := newBuilder(s)
	static := s.Mutation
	root := *static
	root.Fields = nil
	s.Mutation = b.add(&root)
	s.Writes = map[string]WriteRoot{}
	s.Rights = rights
	for _, source := range s.Catalog.Sources {
		for _, table := range source.Tables {
			if Served(source, table) {
				w := writeBuilder{b, source, table}
				w.inserts()
				w.updates()
				w.deletes()
				w.call()
			}
		}
	}
	root.Fields = append(root.Fields, static.Fields...)
}

// settable has an input field for each column that a kind of write may set.
func (b *builder) settable(table *catalog.Table, kind query.WriteKind) (values ast.FieldList) {
	columns, _ := b.Rights(table.ID, kind)
	for _, column := range columns {
		for _, published := range servedFields(column) {
			values = append(values, b.member(published.Name, b.scalar(published.Type, false)))
		}
	}
	return values
}

// write adds a field of Mutation, unless a service has had its name first.
func (w writeBuilder) write(kind query.WriteKind, suffix string, t *ast.Type, description string, arguments ...*ast.ArgumentDefinition) {
	name := string(kind) + "_" + w.table.Published
	deprecation := TableDeprecation(w.source, w.table)
	switch {
	case kind == query.Invoke:
		name = w.table.Published
	case suffix == catalog.SuffixByKey:
		name = string(kind) + "_" + w.table.NameWith(suffix)
		deprecation = cmp.Or(deprecation, keyDeprecation(w.table))
	case suffix != "":
		name = string(kind) + "_" + w.nameWith(w.table, suffix)
	}
	if published.Of(w.Catalog.Whole()).Binding(catalog.MutationType, name) != nil {
		return
	}
	f := field(name, t, description)
	f.Arguments = arguments
	f.Directives = deprecated(deprecation)
	w.Mutation.Fields = append(w.Mutation.Fields, f)
	w.Writes[name] = WriteRoot{w.table, kind, suffix}
}

func (w writeBuilder) response() string {
	name := w.table.NameWith(catalog.SuffixMutationResponse)
	if w.Types[name] == nil {
		w.object(name, "",
			field(AffectedRows, countType, ""),
			field(Returning, listOf(w.table.Published, true), "The rows as they are after the write, or were before a delete."))
	}
	return name
}

func (w writeBuilder) where() *ast.ArgumentDefinition {
	return argument("where", required(w.table.NameWith(catalog.SuffixFilter)), "It must hold a condition.")
}

func (w writeBuilder) updates() {
	values := w.settable(w.table, query.Update)
	if values == nil {
		return
	}
	changes := ast.ArgumentDefinitionList{argument("_set", named(w.input(w.table.NameWith(catalog.SuffixSetInput), "", values...).Name), "")}
	changes = append(changes, w.edits()...)

	where := append(ast.ArgumentDefinitionList{w.where()}, changes...)
	w.write(query.Update, "", named(w.response()), "Changes the rows that match.", where...)

	update := w.input(w.nameWith(w.table, catalog.SuffixUpdates), "", asFields(where)...)
	w.write(query.Update, catalog.SuffixMany, &ast.Type{Elem: named(w.response())}, "Makes several updates in order, and has a result for each.",
		argument("updates", listOf(update.Name, true), ""))

	if len(w.table.Key) > 0 {
		key := w.input(w.nameWith(w.table, catalog.SuffixKeyInput), "", asFields(w.keyArguments(w.table))...)
		w.write(query.Update, catalog.SuffixByKey, named(w.table.Published), "Changes the row with a key. It is null if there is none.",
			append(ast.ArgumentDefinitionList{argument("pk_columns", required(key.Name), "")}, changes...)...)
	}
}

var editInputs = map[query.Edit]struct{ suffix, description string }{
	query.Increment:     {catalog.SuffixIncInput, "Adds to numbers, within the source."},
	query.Append:        {catalog.SuffixAppendInput, "Adds items to the end of an array, or sets members of an object."},
	query.Prepend:       {catalog.SuffixPrependInput, "Adds items to the start of an array, or members that an object lacks."},
	query.DeleteKey:     {catalog.SuffixDeleteKeyInput, "Removes a member of an object, or a string from an array."},
	query.DeleteElement: {catalog.SuffixDeleteElemInput, "Removes the item at a position, from 0. A negative one counts from the end."},
	query.DeleteAtPath:  {catalog.SuffixDeletePathInput, "Removes what lies at the end of some keys and positions."},
}

// edits are the arguments that change a value by what it was. They have only columns that the role reads.
func (w writeBuilder) edits() (arguments ast.ArgumentDefinitionList) {
	if w.source.HoldsViews() {
		return nil
	}
	columns, _ := w.Rights(w.table.ID, query.Update)
	for _, edit := range query.Edits() {
		var operands ast.FieldList
		for _, column := range columns {
			for _, published := range servedFields(column) {
				if t, applies := edit.Operand(published.Type); applies && w.table.ColumnByID(column.ID) != nil {
					operands = append(operands, w.member(published.Name, w.scalar(t, false)))
				}
			}
		}
		if operands != nil && (edit == query.Increment || !w.table.Def.WholeJSON) {
			input := w.input(w.nameWith(w.table, editInputs[edit].suffix), "", operands...)
			arguments = append(arguments, argument(string(edit), named(input.Name), editInputs[edit].description))
		}
	}
	return arguments
}

func (w writeBuilder) deletes() {
	if _, allowed := w.Rights(w.table.ID, query.Delete); !allowed {
		return
	}
	w.write(query.Delete, "", named(w.response()), "Removes the rows that match.", w.where())
	if len(w.table.Key) > 0 {
		w.write(query.Delete, catalog.SuffixByKey, named(w.table.Published), "Removes the row with a key. It is null if there is none.", w.keyArguments(w.table)...)
	}
}

// call adds a routine that changes its source.
func (w writeBuilder) call() {
	if _, allowed := w.Rights(w.table.ID, query.Invoke); allowed {
		w.write(query.Invoke, "", listOf(w.source.RowsOf(w.table).Published, false), tableDescription(w.source, w.table), w.callArguments(w.table)...)
	}
}

func asFields(arguments ast.ArgumentDefinitionList) ast.FieldList {
	return query.Map(arguments, func(a *ast.ArgumentDefinition) *ast.FieldDefinition { return field(a.Name, a.Type, a.Description) })
}

// subgraphWrites is Mutation with only its generated fields.
func (s *Schema) subgraphWrites() *ast.Definition {
	root := *s.Mutation
	root.Fields = slices.DeleteFunc(slices.Clone(root.Fields), func(f *ast.FieldDefinition) bool { return s.Writes[f.Name].Table == nil })
	return &root
}
