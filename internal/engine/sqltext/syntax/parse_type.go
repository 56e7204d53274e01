package syntax

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
)

// Type is the target of a cast.
type Type struct {
	catalog.Type
	// Sized is set for varchar(n), whose size is n, and numeric(p,s), whose size is s.
	Sized bool
	Size  int
}

var typeNames = map[string]catalog.Kind{
	"int": catalog.Int, "integer": catalog.Int, "int4": catalog.Int, "smallint": catalog.Int, "int2": catalog.Int,
	"bigint": catalog.BigInt, "int8": catalog.BigInt,
	"numeric": catalog.Decimal, "decimal": catalog.Decimal,
	"double precision": catalog.Float, "float": catalog.Float, "float8": catalog.Float, "real": catalog.Float, "float4": catalog.Float,
	"boolean": catalog.Boolean, "bool": catalog.Boolean,
	"text": catalog.String, "varchar": catalog.String, "character varying": catalog.String,
	"date": catalog.Date,
	"time": catalog.Time, "time without time zone": catalog.Time,
	"timestamp": catalog.LocalDateTime, "timestamp without time zone": catalog.LocalDateTime,
	"timestamptz": catalog.DateTime, "timestamp with time zone": catalog.DateTime,
	"uuid": catalog.UUID, "bytea": catalog.Bytes, "json": catalog.JSON, "jsonb": catalog.JSON, "interval": catalog.Interval,
}

var refusedTypes = map[string]string{

	"time with time zone": "the type time with time zone is not supported",
	"char":                "the type char is not supported: use text or varchar(n)",
	"character":           "the type character is not supported: use text or varchar(n)",
}

// typeName is the longest name of a type that the next words spell, and how many they are.
func (p *parser) typeName() (string, int) {
	const maxWords = 4
	var words []string
	for len(words) < maxWords && p.ahead(len(words)).kind == wordToken {
		words = append(words, strings.ToLower(p.ahead(len(words)).text))
	}
	for count := len(words); count > 0; count-- {
		if name := strings.Join(words[:count], " "); typeNames[name] != 0 || refusedTypes[name] != "" {
			return name, count
		}
	}
	return "", 0
}

// seesTypedLiteral looks for the like of DATE '2024-03-10'.
func (p *parser) seesTypedLiteral() bool {
	_, words := p.typeName()
	return words > 0 && p.ahead(words).kind == stringToken
}

func (p *parser) sqlType() Type {
	start := p.peek()
	name, words := p.typeName()
	switch {
	case start.kind != wordToken:
		panic(p.unexpected("a type"))
	case words == 0:
		panic(start.Errorf("unknown type %s%s", start.text, DidYouMean(start.text, slices.Sorted(maps.Keys(typeNames)))))
	case refusedTypes[name] != "":
		panic(start.Errorf("%s", refusedTypes[name]))
	}
	p.index += words
	t := Type{Type: typeNames[name].Type()}
	t.Sized = p.accept("(")
	if t.Sized {
		t.Size = p.typeSize(start, t.Kind)
		p.expect(")")
	}
	t.List = p.accept("[", "]")
	if t.List && t.Kind == catalog.Interval {
		panic(start.Errorf("a list cannot hold intervals"))
	}
	if t.List && t.Sized {
		panic(start.Errorf("a list type cannot have a length or precision"))
	}
	return t
}

func (p *parser) typeSize(name token, kind catalog.Kind) int {
	const maxCharacters, maxDigits = 10 << 20, 1000
	switch kind {
	case catalog.String:
		return p.wholeNumber(1, maxCharacters)
	case catalog.Decimal:
		p.wholeNumber(1, maxDigits)
		if p.accept(",") {
			return p.wholeNumber(0, maxDigits)
		}
		return 0
	}
	panic(name.Errorf("a precision for %s is not supported", name.text))
}

func (p *parser) wholeNumber(least, most int) int {
	t := p.next()
	n, err := strconv.Atoi(t.text)
	if t.kind != numberToken || err != nil || n < least || n > most {
		panic(t.Errorf("expected a whole number from %d to %d", least, most))
	}
	return n
}
