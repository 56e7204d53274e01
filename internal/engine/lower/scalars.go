package lower

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/query/scalar"
)

// scalarValue reads a scalar from its own digits or text, so that nothing is rounded on the way.
func scalarValue(value *ast.Value, typeName string, fromJSON bool) (scalar.Value, *gqlerror.Error) {
	kind, text := kinds[typeName], value.Raw
	if kind == catalog.JSON && value.Kind != ast.NullValue {
		return appendJSON(nil, value)
	}
	var fits bool
	switch value.Kind {
	case ast.StringValue, ast.BlockValue:
		fits = kind != catalog.Int && kind != catalog.Float && kind != catalog.Boolean
	case ast.IntValue:
		fits = kind.Type().Numeric() || typeName == "ID"
	case ast.FloatValue:
		// JSON does not tell 5.0 from 5.
		whole, isWhole := scalar.Convert(catalog.String.Type(), catalog.Decimal.Type(), scalar.Value(text))
		fits = kind == catalog.Float || kind == catalog.Decimal
		if fromJSON && isWhole && kind.Type().Integer() {
			fits, text = true, string(scalar.Normal(catalog.Decimal.Type(), whole))
		}
	case ast.BooleanValue:
		fits = kind == catalog.Boolean
	}
	if !fits {
		return nil, mismatch(value, typeName)
	}
	v, err := scalar.Parse(kind.Type(), text)
	if err != nil {
		return nil, refuse(value.Position, "%v", err)
	}
	return v, nil
}

func appendJSON(dst []byte, value *ast.Value) (_ []byte, err *gqlerror.Error) {
	switch value.Kind {
	case ast.Variable, ast.EnumValue:
		return nil, refuse(value.Position, "JSON cannot hold %s: write a string, or pass the whole value as a variable", value)
	case ast.StringValue, ast.BlockValue:
		dst, _ = scalar.AppendJSONString(dst, scalar.Value(value.Raw))
		return dst, nil
	case ast.ListValue, ast.ObjectValue:
		brackets := "[]"
		if value.Kind == ast.ObjectValue {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		for i, child := range value.Children {
			if i > 0 {
				dst = append(dst, ',')
			}
			if value.Kind == ast.ObjectValue {
				dst, _ = scalar.AppendJSONString(dst, scalar.Value(child.Name))
				dst = append(dst, ':')
			}
			if dst, err = appendJSON(dst, child.Value); err != nil {
				return nil, err
			}
		}
		return append(dst, brackets[1]), nil
	}
	return append(dst, value.Raw...), nil
}
