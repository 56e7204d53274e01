package access

import (
	"encoding/binary"
	"encoding/json"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
	"qis/query/scalar"
)

// claim is a :name in a rule, with the type that its use gives it.
type claim struct {
	name  string
	of    catalog.Type
	isSet bool
}

// ClaimAt is the value of the claim that a rule writes as :name, or nil.
// The name a.b is only ever the member b of the object a, and "a.b" only ever the key with a dot in it.
func ClaimAt(claims map[string]any, name string) any {
	if !strings.ContainsAny(name, `."`) {
		return claims[name]
	}
	path := syntax.ClaimPath(name)
	if path == nil {
		return nil
	}
	var value any = claims
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// read is false where the caller lacks the claim, or has a value of another type. One value is a set of one.
func (c claim) read(caller *Caller) (query.Arg, bool) {
	given := ClaimAt(caller.Claims, c.name)
	if !c.isSet {
		value, ok := c.value(given)
		return query.Arg{Value: value}, ok
	}
	items, isList := given.([]any)
	if !isList {
		items = []any{given}
	}
	set := make([]scalar.Value, len(items))
	for i, item := range items {
		var ok bool
		if set[i], ok = c.value(item); !ok {
			return query.Arg{}, false
		}
	}
	return query.Arg{Set: set}, true
}

func (c claim) value(given any) (scalar.Value, bool) {
	var text string
	switch given := given.(type) {
	case string:
		text = given
	case json.Number:
		text = string(given)
	case bool:
		text = strconv.FormatBool(given)
	default:
		return nil, false
	}
	value, err := scalar.Parse(c.of, text)
	return value, err == nil
}

// appendClaims extends a key so that it differs wherever the values of some claims do.
func appendClaims(key []byte, claims []claim, caller *Caller) []byte {
	for _, c := range claims {
		arg, ok := c.read(caller)
		if !ok {
			key = append(key, '-')
			continue
		}
		values := arg.Set
		if !c.isSet {
			values = []scalar.Value{arg.Value}
		}
		key = binary.AppendUvarint(append(key, '+'), uint64(len(values)))
		for _, value := range values {
			key = append(binary.AppendUvarint(key, uint64(len(value))), value...)
		}
	}
	return key
}
