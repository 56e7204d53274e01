package query

import (
	"bytes"
	"encoding/base64"

	"qis/catalog"
	"qis/query/scalar"
)

func cursor(_ Run, args []scalar.Value) (scalar.Value, error) { return encodeCursor(args), nil }

func fromCursor(call *Call, _ Order) Function {
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		return decodeCursor(args[0], args[1], int(args[2].Int64()), call.Of)
	}
}

// encodeCursor packs a tag, which stands for the table and order, and a row's values in that order.
func encodeCursor(tagAndValues []scalar.Value) scalar.Value {
	return base64.RawURLEncoding.AppendEncode(nil, scalar.AppendList(nil, tagAndValues))
}

// decodeCursor takes one value out of a cursor. Clients can write anything in one, so it is parsed like any input.
func decodeCursor(cursor, tag scalar.Value, position int, t catalog.Type) (scalar.Value, error) {
	invalid := Errorf(BadUserInput, "%s is not a cursor of this connection in this order", scalar.Excerpt(string(cursor)))
	list, err := base64.RawURLEncoding.AppendDecode(nil, cursor)
	items, ok := scalar.Items(list)
	if err != nil || !ok || len(items) < position+2 || !bytes.Equal(items[0], tag) {
		return nil, invalid
	}
	if items[position+1] == nil {
		return nil, nil
	}
	v, err := scalar.Cast(catalog.String.Type(), t, items[position+1])
	if t.Is(catalog.String) {
		v, err = scalar.Parse(t, string(v))
	}
	if err != nil {
		return nil, invalid
	}
	return v, nil
}

// TagOf is the tag of a cursor, or "" for text that is no cursor.
func TagOf(cursor scalar.Value) string {
	list, err := base64.RawURLEncoding.AppendDecode(nil, cursor)
	items, _ := scalar.Items(list)
	if err != nil || len(items) < 2 {
		return ""
	}
	return string(items[0])
}
