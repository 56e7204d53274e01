package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// The fields of an aggregate, a group and the conditions on them.
const (
	AggregateField = "aggregate"
	NodesField     = "nodes"
	CountField     = "count"
	KeyField       = "key"
	TotalCount     = "totalCount"
)

// PeriodType is the enum of what a moment can be rounded down to.
const PeriodType = "QisPeriod"

var spreads = slices.Sorted(maps.Keys(query.Spreads))

// figureFields are a table's columns as each kind of figure has them: in a result, in a condition and in an order.
type figureFields struct {
	values, sums, averages, spreads    ast.FieldList
	valueTests, sumTests, averageTests ast.FieldList
	valueOrders, numberOrders, buckets ast.FieldList
}

func (f *figureFields) makeRoom(table *catalog.Table) {
	numbers := 0
	for _, column := range table.Columns {
		if column.Def.Type.Numeric() {
			numbers++
		}
	}
	for _, list := range []*ast.FieldList{&f.values, &f.valueTests, &f.valueOrders} {
		*list = make(ast.FieldList, 0, len(table.Columns))
	}
	for _, list := range []*ast.FieldList{&f.sums, &f.averages, &f.spreads, &f.sumTests, &f.averageTests, &f.numberOrders} {
		*list = make(ast.FieldList, 0, numbers)
	}
}

// figuresOf adds a column that can be sorted. value is its field, made nullable.
func (b *builder) figuresOf(f *figureFields, value *ast.FieldDefinition, t catalog.Type) {
	f.values = append(f.values, value)
	f.valueTests = append(f.valueTests, b.member(value.Name, b.comparisons[t]))
	f.valueOrders = append(f.valueOrders, b.member(value.Name, orderType))
	if isMoment(t) {
		f.buckets = append(f.buckets, b.member(value.Name, periodType))
	}
	if !t.Numeric() {
		return
	}

	sum := query.Sum.Result(t)
	average := query.Avg.Result(t)
	f.sums = append(f.sums, b.retyped(value, b.scalar(sum, false)))
	f.averages = append(f.averages, b.retyped(value, b.scalar(average, false)))
	f.spreads = append(f.spreads, b.retyped(value, b.scalar(catalog.Float.Type(), false)))
	f.sumTests = append(f.sumTests, b.member(value.Name, b.comparisons[sum]))
	f.averageTests = append(f.averageTests, b.member(value.Name, b.comparisons[average]))
	f.numberOrders = append(f.numberOrders, b.member(value.Name, orderType))
}

// functions gives each of some functions a field of one new type, unless that would have no columns.
func (b *builder) functions(kind ast.DefinitionKind, typeName string, columns ast.FieldList, names ...string) (fields ast.FieldList) {
	if len(columns) == 0 {
		return nil
	}
	b.add(&ast.Definition{Kind: kind, Name: typeName, Fields: columns})
	t := &ast.Type{NamedType: typeName, NonNull: kind == ast.Object}
	for _, name := range names {
		fields = append(fields, field(name, t, ""))
	}
	return fields
}

// aggregates adds the types of a table's `_aggregate` and `_groups` fields.
func (b *builder) aggregates(table *catalog.Table, f *figureFields) {
	count := field(CountField, countType, "")
	if sortable(table) {
		count.Arguments = ast.ArgumentDefinitionList{
			argument("columns", listOf(table.NameWith(catalog.SuffixColumn), false), "Count only the rows in which none of these is null."),
			distinctArgument,
		}
	}
	figures := b.object(table.NameWith(catalog.SuffixAggregateFields), "", slices.Concat(
		ast.FieldList{count},
		b.functions(ast.Object, table.NameWith(catalog.SuffixSum), f.sums, "sum"),
		b.functions(ast.Object, table.NameWith(catalog.SuffixAvg), f.averages, "avg"),
		b.functions(ast.Object, table.NameWith(catalog.SuffixMin), f.values, "min"),
		b.functions(ast.Object, table.NameWith(catalog.SuffixMax), f.values, "max"),
		b.functions(ast.Object, b.nameWith(table, catalog.SuffixSpread), f.spreads, spreads...),
	)...)
	aggregate := field(AggregateField, required(figures.Name), "")
	b.object(table.NameWith(catalog.SuffixAggregate), "", aggregate, field(NodesField, listOf(table.Published, true), "The rows that the figures are of."))

	tests := b.figureTests(table, f)
	orders := b.figureOrders(table, f)
	if !sortable(table) {
		return
	}

	key := b.object(table.NameWith(catalog.SuffixGroupKey), "The values that a group's rows share. Select only columns in `by` or `buckets`.", f.values...)
	b.object(table.NameWith(catalog.SuffixGroups), "", field(KeyField, required(key.Name), ""), aggregate)

	having := b.nameWith(table, catalog.SuffixHaving)
	countTest := b.member(CountField, b.comparisons[catalog.Int.Type()])
	b.input(having, "Conditions on a group's figures, which must all hold.", slices.Concat(connectives(having), ast.FieldList{countTest}, tests)...)

	byKey := field(KeyField, named(b.nameWith(table, catalog.SuffixValueOrder)), "")
	b.input(b.nameWith(table, catalog.SuffixGroupOrder), "One term of a sort.", append(slices.Clip(orders), byKey)...)
	if f.buckets != nil {
		b.input(b.nameWith(table, catalog.SuffixBuckets), "Columns to group by, each rounded down to the start of a period.", f.buckets...)
	}
}

// figureTests adds the condition on a relation's figures, and returns its fields but for the count.
func (b *builder) figureTests(table *catalog.Table, f *figureFields) ast.FieldList {
	tests := slices.Concat(
		b.functions(ast.InputObject, b.nameWith(table, catalog.SuffixSumFilter), f.sumTests, "sum"),
		b.functions(ast.InputObject, b.nameWith(table, catalog.SuffixAvgFilter), f.averageTests, "avg"),
		b.functions(ast.InputObject, b.nameWith(table, catalog.SuffixValueFilter), f.valueTests, "min", "max"),
	)
	count := b.input(b.nameWith(table, catalog.SuffixCountFilter), "", predicateField, field("filter", named(table.NameWith(catalog.SuffixFilter)), ""))
	if sortable(table) {
		count.Fields = append(count.Fields, field("arguments", listOf(table.NameWith(catalog.SuffixColumn), false), ""), distinctField)
	}
	b.input(b.nameWith(table, catalog.SuffixAggregateFilter), "Conditions on the figures of the related rows, which must all hold.",
		append(ast.FieldList{field(CountField, named(count.Name), "")}, tests...)...)
	return tests
}

// figureOrders adds the order by a relation's figures, and returns its fields.
func (b *builder) figureOrders(table *catalog.Table, f *figureFields) ast.FieldList {
	orders := slices.Concat(
		ast.FieldList{b.member(CountField, orderType)},
		b.functions(ast.InputObject, b.nameWith(table, catalog.SuffixNumberOrder), f.numberOrders, "sum", "avg", "stddev", "variance"),
		b.functions(ast.InputObject, b.nameWith(table, catalog.SuffixValueOrder), f.valueOrders, "min", "max"),
	)
	b.input(b.nameWith(table, catalog.SuffixAggregateOrder), "One term of a sort.", orders...)
	return orders
}

var (
	countType        = required("Int")
	periodType       = named(PeriodType)
	distinctArgument = argument("distinct", named("Boolean"), "Count each value of the columns once.")
	distinctField    = field("distinct", named("Boolean"), "")
	predicateField   = field("predicate", required(comparisonName(catalog.Int.Type())), "")
	zoneArgument     = argument("time_zone", named("String"), "The zone, such as Europe/Paris, in which the periods of a DateTime start. The default is UTC.")
)

func (b *builder) groupArguments(table *catalog.Table) ast.ArgumentDefinitionList {
	arguments := ast.ArgumentDefinitionList{
		argument("by", listOf(table.NameWith(catalog.SuffixColumn), false), ""),
		b.listArguments(table)[0],
		argument("having", named(b.nameWith(table, catalog.SuffixHaving)), ""),
		argument("order_by", listOf(b.nameWith(table, catalog.SuffixGroupOrder), false), ""),
		limitArgument,
		offsetArgument,
	}
	if hasFieldOf(table, isMoment) {
		arguments = append(arguments, argument("buckets", named(b.nameWith(table, catalog.SuffixBuckets)), ""), zoneArgument)
	}
	return arguments
}

func (b *builder) periods() {
	periods := &ast.Definition{Kind: ast.Enum, Name: PeriodType, Description: "A span of the calendar. A week starts on Monday."}
	for _, period := range scalar.Periods {
		periods.EnumValues = append(periods.EnumValues, &ast.EnumValueDefinition{Name: strings.ToUpper(period)})
	}
	b.add(periods)
}

func isMoment(t catalog.Type) bool {
	return t.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime)
}
