package evidence

import (
	"fmt"
	"math"
	"strconv"
	"sync"

	"qis/catalog"
)

// conversion is a way in which a migration may have changed every value of a column.
type conversion struct {
	family family
	// undo gives the value that a row had before.
	undo func(value) value
	// describe says what happened, and restore writes undo in SQL. That is empty where SQL cannot.
	describe string
	restore  func(column string, was, now catalog.Type) string
	// common marks one that an application's own updates often look like, such as a doubling.
	common bool
}

// conversion finds one that explains how the rows have changed, or is nil. suspected lowers the bar, since the column is known to have been altered.
func (p *pairs) conversion(suspected bool) *conversion {
	var candidates, changed []pair
	for _, row := range p.rows {
		if p.blank(row.then) || p.blank(row.now) || row.value.family == isText {
			continue
		}
		candidates = append(candidates, row)
		if row.then != row.now {
			changed = append(changed, row)
		}
	}
	var best *conversion
	bestScore := 0
	for _, c := range conversions() {
		const probes = 16
		if rows, _, _ := p.explained(c, changed[:min(len(changed), probes)]); rows == 0 {
			continue
		}
		rows, _, score := p.explained(c, candidates)
		ofChanged, distinct, _ := p.explained(c, changed)
		nearlyAll := 5*rows >= 4*len(candidates)
		var enough bool
		switch {
		case c.common:
			enough = nearlyAll && (distinct >= 3 || suspected && distinct >= 2)
		case nearlyAll:
			enough = distinct >= 2 || suspected
		default:
			// The application has changed the other rows, or the migration has yet to reach them.
			enough = distinct >= 3 && (4*ofChanged >= len(candidates) || suspected && 5*ofChanged >= 3*len(changed))
		}
		if enough && score > bestScore {
			best = c
			bestScore = score
		}
	}
	return best
}

// explained counts the rows that a conversion accounts for, and their distinct values. In score, an exact match counts double.
func (p *pairs) explained(c *conversion, among []pair) (rows, distinct, score int) {
	seen := map[cell]bool{}
	for _, row := range among {
		if row.value.family != c.family {
			continue
		}
		undone := p.sample.Salt.hash(c.undo(row.value))
		switch {
		case undone == row.then:
			score += 2
		case c.family == isNumber && undone.near(row.then) && !row.now.near(row.then): // the migration has rounded
			score++
		default:
			continue
		}
		rows++
		seen[row.then] = true
	}
	return rows, len(seen), score
}

// conversions lists the likeliest first.
var conversions = sync.OnceValue(func() (all []*conversion) {
	factors := []float64{
		100, 1000, 10, 1e4, 1e5, 1e6, 1e8, 1e9, 1e12,
		60, 3600, 1440, 86400, 60_000, 1 << 10, 1 << 20, 1 << 30, // time and bytes
		2.54, 25.4, 0.3048, 1.609344, 1609.344, 0.45359237, 28.349523125, 3.785411784, 4.184, // imperial units
	}
	for _, factor := range factors {
		all = append(all, scaling(factor, "*", false), scaling(factor, "/", false))
	}
	for _, factor := range []float64{2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 25, 30, 50, 365} {
		all = append(all, scaling(factor, "*", true), scaling(factor, "/", true))
	}
	all = append(all,
		formula("have changed sign", "-%s", func(x float64) float64 { return -x }),
		formula("went from Celsius to Fahrenheit", "(%s - 32) / 1.8", func(x float64) float64 { return (x - 32) / 1.8 }),
		formula("went from Fahrenheit to Celsius", "%s * 1.8 + 32", func(x float64) float64 { return x*1.8 + 32 }),
		formula("went from Celsius to kelvin", "%s - 273.15", func(x float64) float64 { return x - 273.15 }),
		formula("went from kelvin to Celsius", "%s + 273.15", func(x float64) float64 { return x + 273.15 }),
	)
	return append(all, zoneShifts()...)
})

// scaling is undone by an operator and a factor.
func scaling(factor float64, operator string, common bool) *conversion {
	text := strconv.FormatFloat(factor, 'f', -1, 64)
	c := &conversion{family: isNumber, common: common}
	if operator == "*" {
		c.describe = "were divided by " + text
		c.undo = func(v value) value { return numberValue(v.number * factor) }
	} else {
		c.describe = "were multiplied by " + text
		c.undo = func(v value) value { return numberValue(v.number / factor) }
	}
	c.restore = func(column string, was, now catalog.Type) string {
		whole := factor == math.Trunc(factor)
		literal := text
		if whole && operator == "/" && now.Integer() {
			literal += ".0" // integers divide with no remainder
		}
		return arithmetic("%s "+operator+" "+literal, column, was, now, whole && operator == "*" && !now.Is(catalog.Float))
	}
	return c
}

func formula(describe, sql string, undo func(float64) float64) *conversion {
	return &conversion{
		family:   isNumber,
		common:   true,
		describe: describe,
		undo:     func(v value) value { return numberValue(undo(v.number)) },
		restore:  func(column string, was, now catalog.Type) string { return arithmetic(sql, column, was, now, false) },
	}
}

// arithmetic puts a column in a format. Unless the result is exact, it is rounded for a field that holds whole numbers.
func arithmetic(format, column string, was, now catalog.Type, exact bool) string {
	if !now.Numeric() {
		column = "CAST(" + column + " AS numeric)"
	}
	sql := fmt.Sprintf(format, column)
	if was.Integer() && !exact {
		return "round(" + sql + ")"
	}
	return sql
}
