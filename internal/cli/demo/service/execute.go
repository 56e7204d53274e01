package service

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// execution writes the data of one request.
type execution struct {
	*Service
	variables Object
	out       []byte
	errors    gqlerror.List
}

// collect merges the fields that apply to a type, by their names in the response.
func (e *execution) collect(t *ast.Definition, set ast.SelectionSet, into []*ast.Field) []*ast.Field {
	applies := func(condition string) bool {
		return condition == "" || slices.Contains(e.schema.PossibleTypes[condition], t) || condition == t.Name
	}
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			if applies(selection.TypeCondition) {
				into = e.collect(t, selection.SelectionSet, into)
			}
		case *ast.FragmentSpread:
			if applies(selection.Definition.TypeCondition) {
				into = e.collect(t, selection.Definition.SelectionSet, into)
			}
		case *ast.Field:
			if i := slices.IndexFunc(into, func(f *ast.Field) bool { return f.Alias == selection.Alias }); i >= 0 {
				into[i].SelectionSet = slices.Concat(into[i].SelectionSet, selection.SelectionSet)
			} else {
				into = append(into, new(*selection))
			}
		}
	}
	return into
}

// object is false if a field that cannot be null is.
func (e *execution) object(object Object, t *ast.Definition, set ast.SelectionSet, path ast.Path) (whole bool) {
	whole = true
	e.out = append(e.out, '{')
	for i, field := range e.collect(t, set, nil) {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.out = append(e.out, `"`+field.Alias+`":`...)
		if field.Name == "__typename" {
			e.out = append(e.out, `"`+t.Name+`"`...)
			continue
		}
		value := object[field.Name]
		var err error
		if resolve, isResolver := value.(Resolver); isResolver {
			value, err = resolve(field.ArgumentMap(e.variables), object)
		}
		within := append(slices.Clip(path), ast.PathName(field.Alias))
		whole = e.value(value, err, t.Fields.ForName(field.Name).Type, field.SelectionSet, within) && whole
	}
	e.out = append(e.out, '}')
	return whole
}

// value is false for a null that its type does not allow.
func (e *execution) value(value any, err error, t *ast.Type, set ast.SelectionSet, path ast.Path) bool {
	start, written := len(e.out), false
	switch {
	case err != nil:
		failure := *gqlerror.WrapIfUnwrapped(err)
		failure.Path = path
		e.errors = append(e.errors, &failure)
	case value == nil && t.NonNull:
		e.errors = append(e.errors, gqlerror.ErrorPathf(path, "a field that cannot be null is"))
	case value == nil:
	case t.Elem != nil:
		written = e.list(reflect.ValueOf(value), t.Elem, set, path)
	case set != nil:
		object, _ := value.(Object)
		of := e.schema.Types[t.NamedType]
		if name, _ := object["__typename"].(string); of.IsAbstractType() {
			of = e.schema.Types[name]
		}
		written = e.object(object, of, set, path)
	default:
		text, _ := json.Marshal(value) // the data holds only what JSON can
		e.out, written = append(e.out, text...), true
	}
	if !written {
		e.out = append(e.out[:start], "null"...)
	}
	return written || !t.NonNull
}

func (e *execution) list(items reflect.Value, t *ast.Type, set ast.SelectionSet, path ast.Path) (whole bool) {
	whole = true
	e.out = append(e.out, '[')
	for i := range items.Len() {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		whole = e.value(items.Index(i).Interface(), nil, t, set, append(slices.Clip(path), ast.PathIndex(i))) && whole
	}
	e.out = append(e.out, ']')
	return whole
}
