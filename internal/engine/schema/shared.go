package schema

import (
	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
)

var scalarDescriptions = map[catalog.Kind]string{
	catalog.BigInt:        "A 64-bit integer, as a string so that it stays exact. A number is accepted as input.",
	catalog.Decimal:       "An exact decimal, as a string. A number is accepted as input.",
	catalog.Date:          "A day, such as 2024-03-10.",
	catalog.Time:          "A time of day, such as 14:30:00.25.",
	catalog.LocalDateTime: "A day and time with no time zone, such as 2024-03-10T14:30:00.",
	catalog.DateTime:      "A moment, in UTC, such as 2024-03-10T14:30:00Z. Any offset is accepted as input.",
	catalog.UUID:          "A UUID, in lower case with hyphens.",
	catalog.Bytes:         "Bytes, in base64.",
	catalog.JSON:          "Any JSON value.",
}

// sharedTypes adds the types that do not depend on the catalog.
func (b *builder) sharedTypes() {
	for _, kind := range catalog.Kinds() {
		if description, custom := scalarDescriptions[kind]; custom {
			b.add(&ast.Definition{Kind: ast.Scalar, Name: kind.String(), Description: description})
		}
		b.comparison(kind.Type())
		b.comparison(catalog.Type{Kind: kind, List: true})
	}
	b.add(&ast.Definition{Kind: ast.Enum, Name: "order_by", Description: "The direction of a sort.", EnumValues: ast.EnumValueList{
		{Name: "asc", Description: "Ascending, with nulls last."}, {Name: "asc_nulls_first"}, {Name: "asc_nulls_last"},
		{Name: "desc", Description: "Descending, with nulls first."}, {Name: "desc_nulls_first"}, {Name: "desc_nulls_last"},
	}})
	b.periods()
	b.object(b.pageInfo, "Where a page of a connection lies.", pageInfoFields...)
}

const pageInfo = "PageInfo"

var pageInfoFields = ast.FieldList{
	field("hasNextPage", required("Boolean"), "Whether rows follow. With `last`, whether `before` was given."),
	field("hasPreviousPage", required("Boolean"), "Whether rows come before. With `first`, whether `after` was given."),
	field("startCursor", named("String"), ""), field("endCursor", named("String"), ""),
}

func comparisonName(t catalog.Type) string {
	if t.List {
		return t.Kind.String() + "_array_comparison_exp"
	}
	return t.Kind.String() + "_comparison_exp"
}

func (b *builder) comparison(t catalog.Type) {
	value := b.scalar(t, false)
	fields := ast.FieldList{field("_eq", value, ""), field("_neq", value, "")}
	if t.Ordered() {
		fields = append(fields, field("_gt", value, ""), field("_gte", value, ""), field("_lt", value, ""), field("_lte", value, ""))
	}
	if !t.List {
		values := listOf(t.Kind.String(), false)
		fields = append(fields, field("_in", values, "An empty list matches nothing."), field("_nin", values, ""))
	}
	if t.Is(catalog.String) {
		fields = append(fields,
			field("_like", value, "`%` is any text and `_` is one character. A backslash escapes. Case matters."), field("_nlike", value, ""),
			field("_ilike", value, "As `_like`, without regard to case."), field("_nilike", value, ""),
			field("_regex", value, "A regular expression, which may match anywhere in the text. Case matters."), field("_nregex", value, ""),
			field("_iregex", value, "As `_regex`, without regard to case."), field("_niregex", value, ""))
	}
	if t.Is(catalog.String) && searches(b.Catalog) {
		fields = append(fields, field(catalog.SearchField, value, searchSyntax+" It is an error on a column that its source cannot search."))
	}
	if t.List != (t.Kind == catalog.JSON) {
		fields = append(fields, field("_contains", value, "It has all that this has."), field("_contained_in", value, "This has all that it has."))
	}
	if t.List && t.Kind != catalog.JSON {
		fields = append(fields, field("_overlaps", value, "It has an item of this."))
	}
	if t.Is(catalog.JSON) {
		keys := listOf("String", false)
		fields = append(fields,
			field("_has_key", named("String"), "It is an object with this key, or an array with this string."),
			field("_has_keys_any", keys, ""), field("_has_keys_all", keys, ""))
	}
	if query.Mappable(t) {
		fields = append(fields, field("_concept", named("String"),
			"The value is mapped to the concept of this id, or to one below it. It is an error on a column with no mapped values."))
	}
	fields = append(fields, field("_is_null", named("Boolean"), ""))
	b.comparisons[t] = named(b.input(comparisonName(t), "Conditions on a "+t.String()+", which must all hold.", fields...).Name)
}
