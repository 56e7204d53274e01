package schema

import (
	"encoding/json"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// Stored is the signature of a stored query.
type Stored struct {
	*catalog.Query
	// Arguments and Columns are in the order in which the query's text binds them.
	Arguments []StoredArgument
	Columns   []StoredColumn
	// Ordered says that its SQL sorts the rows.
	Ordered bool
	// Deprecation is set while the query cannot run.
	Deprecation string
}

// StoredArgument is a parameter of a stored query.
type StoredArgument struct {
	Name  string
	Type  catalog.Type
	IsSet bool
	Spec  catalog.ParamSpec
}

// StoredColumn is a field of a stored query's rows.
type StoredColumn struct {
	Name                     string
	Type                     catalog.Type
	NonNull                  bool
	Description, Deprecation string
}

// Definition is the argument as GraphQL has it. It is required unless it has a default.
func (a StoredArgument) Definition() *ast.ArgumentDefinition {
	definition := argument(a.Name, named(a.Type.Kind.String()), a.Spec.Description)
	switch {
	case a.IsSet:
		definition.Type = listOf(a.Type.Kind.String(), false)
	case a.Type.List:
		definition.Type = &ast.Type{Elem: definition.Type}
	}
	decoder := json.NewDecoder(strings.NewReader(a.Spec.Default))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		definition.Type.NonNull = true
		return definition
	}
	definition.DefaultValue = Literal(value)
	// YAML reads 11 as a number, also where the parameter is text.
	if _, isNumber := value.(json.Number); isNumber && !a.Type.Is(catalog.Int, catalog.Float, catalog.JSON) {
		definition.DefaultValue.Kind = ast.StringValue
	}
	return definition
}

// Field is the query's root field.
func (s *Stored) Field() *ast.FieldDefinition {
	f := field(s.Name, listOf(s.Name+catalog.RowSuffix, false), s.Description)
	for _, parameter := range s.Arguments {
		f.Arguments = append(f.Arguments, parameter.Definition())
	}
	f.Arguments = append(f.Arguments, limitArgument, offsetArgument)
	f.Directives = deprecated(s.Deprecation)
	return f
}

func (b *builder) stored(query *Stored) {
	row := b.object(query.Name+catalog.RowSuffix, "A row of the stored query "+query.Name+".")
	for _, column := range query.Columns {
		f := field(column.Name, b.scalar(column.Type, column.NonNull), column.Description)
		f.Directives = deprecated(column.Deprecation)
		row.Fields = append(row.Fields, f)
	}
	b.root(Root{Stored: query}, query.Field())
}
