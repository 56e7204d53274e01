package lower

import (
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// nodeID shows a row's table and key, packed as a cursor is.
func (r *rows) nodeID(field *query.Field) {
	key, lost := r.nodeKey()
	if lost != nil {
		field.Err = lost
		return
	}
	field.Value = query.Apply(query.OpCursor, catalog.String.Type(), append([]query.Expr{r.nodeTag()}, query.Map(key, r.keyColumn)...)...)
}

func (r *rows) nodeTag() query.Expr { return query.Literal(catalog.String.Type(), r.table.Published) }

func (r *rows) keyColumn(part catalog.KeyPart) query.Expr { return r.column(part.Column, part.Type) }

// nodeKey is the key in today's types, which lose no value. It fails where rows would share an id, since a client's cache would merge them.
func (r *rows) nodeKey() (key []catalog.KeyPart, _ *query.Error) {
	for _, part := range r.table.Key {
		column := r.table.ColumnByID(part.Column)
		if r.table.KeyLost.Version > 0 || column.Status == catalog.Removed || !column.Current().Type.Ordered() {
			return nil, query.Errorf(query.QueryObsolete, "%s has lost the key that its nodeId goes by", r.table.Published)
		}
		part.Type = column.Current().Type
		key = append(key, part)
	}
	return key, nil
}

// node lowers Relay's root field. The table is read from the id, and so is part of the variables' shape: see idShape.
func (l *lowerer) node(s *selected, field *query.Field) {
	id := l.argument(s, catalog.NodeID)
	if l.variables.placeholders {
		field.Object = l.anyNode(s, id.expr)
		return
	}
	tag := query.TagOf(l.variables.scalars(id)[0])
	switch table := l.api.NodeTable(tag); {
	case table != nil:
		l.read(table.ID).node(s, id.expr, field)
	case tag == "":
		field.Err = query.BadInput("the nodeId is not one that this API gives")
	default:
		field.Value = query.Null(catalog.JSON.Type()) // a hidden table looks like one that never was
	}
}

func (r *rows) node(s *selected, id query.Expr, field *query.Field) {
	key, lost := r.nodeKey()
	if lost != nil {
		field.Err = lost
		return
	}
	var conditions []query.Expr
	for i, part := range key {
		position := query.Literal(catalog.Int.Type(), strconv.Itoa(i))
		conditions = append(conditions, r.hasKey(part, query.Apply(query.OpFromCursor, part.Type, id, r.nodeTag(), position)))
	}
	field.Element = r.table.Name.String()
	field.Nest = &query.Nest{From: query.Where(r.scan, conditions...), Shape: query.One, Object: r.row(s.as(r.table))}
}

// anyNode reads each table that the fragments of a sketch name.
func (l *lowerer) anyNode(s *selected, id query.Expr) *query.Object {
	object := &query.Object{}
	for _, name := range typeConditions(s.children, nil) {
		if table := l.api.NodeTable(name); table != nil {
			field := query.Field{Name: name}
			l.read(table.ID).node(s, id, &field)
			object.Fields = append(object.Fields, field)
		}
	}
	return object
}

func typeConditions(set ast.SelectionSet, names []string) []string {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			names = typeConditions(selection.SelectionSet, query.AppendNew(names, selection.TypeCondition))
		case *ast.FragmentSpread:
			names = typeConditions(selection.Definition.SelectionSet, query.AppendNew(names, selection.Definition.TypeCondition))
		}
	}
	return names
}

// idShape is what lowering reads of an ID: the type that it names, or else whether it could be a nodeId.
func idShape(api *ast.Schema, id scalar.Value) string {
	tag := query.TagOf(id)
	if tag != "" && api.Types[tag] == nil {
		return "!"
	}
	return tag
}

// as is a selection on a union or an interface, as one on the type of a table.
func (s *selected) as(table *catalog.Table) *selected {
	return &selected{Field: &ast.Field{Definition: &ast.FieldDefinition{Type: ast.NamedType(table.Published, nil)}}, children: s.children}
}
