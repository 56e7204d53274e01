package gather

import (
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/execute"
	"qis/internal/engine/federation/selection"
	"qis/query"
	"qis/query/scalar"
)

// scalars writes a scalar or an enum, or a list of them, which is still one text. It is false where it must be null.
func (w *writer) scalars(text []byte, field *selection.Field, t *ast.Type) bool {
	switch {
	case t.Elem != nil:
		return w.scalarList(text, field, t.Elem)
	case field.Binding.Converted:
		return w.converted(text, field, t)
	case field.Values != nil:
		if text[0] != '"' || !field.Values[string(text[1:len(text)-1])] {
			w.refuseEnum(text, field)
			return false
		}
	case t.NamedType == "ID" && isWhole(text):
		w.out = append(append(append(w.out, '"'), text...), '"')
		return true
	case !fits(text, t.NamedType):
		w.misfit(errMisshapen)
		return false
	}
	w.out = append(w.out, text...)
	return true
}

func (w *writer) scalarList(text []byte, field *selection.Field, item *ast.Type) bool {
	if text[0] != '[' {
		w.misfit(errMisshapen)
		return false
	}
	whole, raised := true, w.raised
	w.out = append(w.out, '[')
	d := reader{run: w.run, text: text}
	for i, open := 0, d.enter(']'); open; i, open = i+1, d.more(']') {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		w.items++
		start, since := len(w.out), len(w.failures)
		if value := d.value(nil); value.kind == isNull || !w.scalars(text[value.from:value.to], field, item) {
			w.out = append(w.out[:start], "null"...)
			whole = whole && !item.NonNull
			if item.NonNull && w.raised == raised {
				w.misfit(errNull)
			}
		}
		w.under(since, ast.PathIndex(i))
	}
	w.out = append(w.out, ']')
	return whole
}

// isPlain is true only of a text that surely fits its field, which scalars need then not look at.
func isPlain(text []byte, plain selection.Plain) bool {
	switch plain {
	case selection.PlainText:
		return text[0] == '"'
	case selection.PlainInt:
		const surelyFits = 9
		return len(text) <= surelyFits && isWhole(text)
	case selection.PlainNumber:
		return isNumber(text)
	case selection.PlainBoolean:
		return text[0] == 't' || text[0] == 'f'
	default:
		return false
	}
}

func isNumber(text []byte) bool { return text[0] == '-' || text[0] >= '0' && text[0] <= '9' }

func isWhole(text []byte) bool {
	for _, c := range text[1:] {
		if c < '0' || c > '9' {
			return false
		}
	}
	return isNumber(text)
}

// fits reports whether some JSON is of a built-in scalar type. A service's own scalar may be anything.
func fits(text []byte, named string) bool {
	switch named {
	case "String", "ID":
		return text[0] == '"'
	case "Boolean":
		return text[0] == 't' || text[0] == 'f'
	case "Float":
		return isNumber(text)
	case "Int":
		number, err := strconv.ParseFloat(string(text), 64)
		return err == nil && isNumber(text) && number == float64(int32(number))
	}
	return true
}

var errHiddenValue = query.Errorf(query.DataError, "the service has given a value that its enum does not have in your schema")

// refuseEnum does not quote the value, which may be inaccessible.
func (w *writer) refuseEnum(text []byte, field *selection.Field) {
	known := w.Plan.API.Graph.Type(field.Type.Name())
	if known == nil || known.EnumValues.ForName(string(unquoted(text))) == nil {
		w.result.Drifted = true
	}
	w.raise(Failure{Err: errHiddenValue})
}

// converted writes the value of a retyped field as its old type, if that loses nothing.
func (w *writer) converted(text []byte, field *selection.Field, t *ast.Type) bool {
	from, value := catalog.String.Type(), unquoted(text)
	to, unknown := catalog.ParseType(t.NamedType)
	if t.NamedType == "ID" || field.Values[string(value)] {
		to, unknown = catalog.String.Type(), nil
	}
	if to.Is(catalog.JSON) {
		w.out = append(w.out, text...)
		return true
	}
	if isNumber(text) && !to.Is(catalog.String) {
		from = catalog.Decimal.Type()
		value, _ = scalar.Parse(from, string(text))
	}
	if unknown == nil && value != nil && text[0] != '{' && text[0] != '[' {
		if result, lossless := scalar.Convert(from, to, value); lossless {
			w.out, _ = scalar.EncoderFor(to)(w.out, result)
			return true
		}
	}
	w.notice(execute.Unconvertible(field.Binding.String(), t))
	return false
}
