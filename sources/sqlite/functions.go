package sqlite

import (
	"bytes"
	"database/sql/driver"
	"math"
	"strconv"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// arguments are never null: a call with a null argument is null.
type arguments [3]cell

// The functions that generated statements call.
const (
	funcRead   = "qis_read"
	funcStore  = "qis_store"
	funcNumber = "qis_number"
	funcLike   = "qis_like"
	funcILike  = "qis_ilike"
	funcTest   = "qis_test"
	funcWords  = "qis_words"
)

var functions = []struct {
	name  string
	arity int32
	apply func(arguments) (driver.Value, error)
}{
	{funcRead, 3, readCell},
	{funcStore, 2, storeText},
	{funcFit, 2, fitText},
	{funcNumber, 1, nearestNumber},
	{funcLike, 2, matcher(scalar.Like)},
	{funcILike, 2, matcher(scalar.ILike)},
	{funcTest, 3, runTest},
	{funcWords, 2, searchWords},
}

// readCell takes a cell, a kind and a scale, and gives the Clean form of what a row would show.
func readCell(args arguments) (driver.Value, error) {
	r := reader{kind: catalog.Kind(args[1].integer()), scale: int(args[2].integer())}
	var buffer []byte
	value, _ := r.read(args[0], &buffer)
	return Store(r.kind.Type(), value), nil
}

// storeText takes canonical text and a kind, and gives the Clean form.
func storeText(args arguments) (driver.Value, error) {
	return Store(catalog.Kind(args[1].integer()).Type(), args[0].text()), nil
}

// nearestNumber takes a Decimal, and gives a number such that no cell lies strictly between the two.
func nearestNumber(args arguments) (driver.Value, error) {
	const everyIntegerIsExact = 1 << 53
	decimal := scalar.Value(args[0].text())
	f := decimal.Float64()
	if math.IsNaN(f) {
		return math.Inf(1), nil
	}
	whole, _, _ := bytes.Cut(decimal, []byte("."))
	if n, err := strconv.ParseInt(string(whole), 10, 64); err == nil && math.Abs(f) >= everyIntegerIsExact {
		return n, nil
	}
	return f, nil
}

func matcher(match func(text, pattern scalar.Value) bool) func(arguments) (driver.Value, error) {
	return func(args arguments) (driver.Value, error) {
		pattern := args[1].text()
		if err := scalar.CheckPattern(pattern); err != nil {
			return nil, err
		}
		return Store(catalog.Boolean.Type(), scalar.Bool(match(args[0].text(), pattern))), nil
	}
}

// runTest takes two operands and an operator that gives a Boolean.
func runTest(args arguments) (driver.Value, error) {
	call := query.Test(query.Op(args[2].text()), query.Null(catalog.JSON.Type()))
	holds, err := call.Op.Operator().Compute(call, nil)(nil, []scalar.Value{args[0].text(), args[1].text()})
	return Store(catalog.Boolean.Type(), holds), err
}
