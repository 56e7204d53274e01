package sqltext

import (
	"cmp"
	"math"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// binder resolves and types the syntax of one text, and of the stored queries that it names.
// Syntax that appears twice in the tree is bound twice, so that each slot has one definition.
type binder struct {
	catalog      *catalog.Catalog
	slots        *query.Slots
	params       parameters
	noSubqueries bool
	// granted and withheld are those of Env. currentTypes reads columns in the types that they have now, whatever the baseline.
	granted, withheld, currentTypes bool
	parsed                          map[*catalog.Query]*syntax.Statement
	pending                         []string
	given                           []Given
	// sourceNames lets a column's name mean what it did in its source at the baseline, even where that has changed meaning.
	sourceNames bool
	// unreadable is for Statement.Unreadable.
	unreadable []string
	// calling lists the functions whose bodies are being read.
	calling []string
	// applied, if it is not nil, collects the calls of functions that have inverses.
	applied map[query.Expr]application

	// baseline is that of the text being read, and within lists the stored queries that led to it.
	baseline int
	within   []storedUse
	depth    syntax.Nesting
	steps    int
	scanned  map[query.Slot]scannedColumn
}

// scannedColumn is what a slot of a Scan reads.
type scannedColumn struct {
	scan   *query.Scan
	table  *catalog.Table
	column *catalog.Column
}

func newBinder(env Env) *binder {
	return &binder{
		catalog:  env.Catalog,
		pending:  env.PendingViews,
		given:    env.Given,
		granted:  env.Granted,
		withheld: env.Withheld,
		slots:    cmp.Or(env.Slots, &query.Slots{}),
		params:   parameters{byName: map[string]*parameter{}, declarations: map[string]catalog.ParamSpec{}},
		parsed:   map[*catalog.Query]*syntax.Statement{},
		baseline: versionOrNow(env.Baseline),
		scanned:  map[query.Slot]scannedColumn{},
	}
}

func versionOrNow(baseline int) int { return cmp.Or(baseline, math.MaxInt) }

// spend charges for work, which a short text can otherwise multiply by naming one part many times.
func (b *binder) spend(at syntax.Position, steps int) {
	b.steps += steps
	if b.steps > maxSteps {
		panic(at.Exceeded("the query is too large once its repeated parts are written out"))
	}
}

func (b *binder) statement(text *syntax.Statement, declared map[string]catalog.ParamSpec) *Statement {
	var rows *result
	params := b.inPasses(text.Placeholders, declared, func() {
		rows = b.query(text.Query, nil, forRows)
		narrowCounts(rows)
		showIntervals(rows)
		b.store(rows, rows.outputs)
	})
	statement := b.finish(rows, params)
	statement.Ordered = text.Query.OrderBy != nil
	return statement
}

// inPasses binds a text as often as it takes to learn the types of its parameters,
// since the use that tells a type may come after one that needs it.
func (b *binder) inPasses(placeholders []*syntax.Placeholder, declared map[string]catalog.ParamSpec, bind func()) []Parameter {
	for _, found := range placeholders {
		b.params.add(found.Name, found.Position)
	}
	b.params.declare(declared)
	firstSlot := b.slots.Count
	for range maxPasses {
		b.slots.Count, b.steps, b.depth, b.params.changed = firstSlot, 0, 0, false
		clear(b.scanned)
		switch err := syntax.Catch(bind); {
		case b.params.changed:
		case err != nil:
			panic(err)
		case !b.params.guess():
			return b.params.list(declared)
		}
	}
	panic(syntax.Start.Errorf("too many parameters take their types from one another: declare their types"))
}

func each[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func only[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// prefer narrows items to those that are wanted, unless none is.
func prefer[T any](items []T, wanted func(T) bool) []T {
	if kept := only(items, wanted); len(kept) > 0 {
		return kept
	}
	return items
}

// Bounds on the work of binding one text.
const (
	maxSteps  = 300_000 // expressions and columns, with WITH and stored queries written out
	maxPasses = 16      // rounds of typing parameters by one another
)
