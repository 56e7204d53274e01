package sourcetest

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// byDefault stands for a cell that is left to the source.
const byDefault = "DEFAULT"

// notes has the name of an alias that a statement might use, which must not hide it.
func notes() Table {
	return Table{
		Name: "t1", Key: []string{"id"}, Columns: []Column{{"id", catalog.Int}, {"owner", catalog.String}, {"it's", catalog.String}},
		Rows: rows("1|ann|a", "2|bob|b", "3|Ann|c"),
	}
}

func cells(lines ...string) (all [][]query.Cell) {
	for _, row := range rows(lines...) {
		written := make([]query.Cell, len(row))
		for i, text := range row {
			if written[i].Default = text == byDefault; text != Null && text != byDefault {
				written[i].Value = scalar.Text(text)
			}
		}
		all = append(all, written)
	}
	return all
}

func (c *Captured) write(ctx context.Context, writes ...*query.Write) ([]sources.Written, error) {
	return c.connector.(sources.Writer).Write(ctx, writes, c.Schema.Fingerprint)
}

// expectWritten checks the count and the returned rows of the last of some writes.
func (c *Captured) expectWritten(writes []*query.Write, count int, want ...string) {
	c.t.Helper()
	written, err := c.write(c.t.Context(), writes...)
	if err != nil {
		c.t.Fatalf("write: %v", err)
	}
	var got Collector
	last := written[len(writes)-1]
	for _, row := range last.Rows {
		_ = got.Row(row)
	}
	if writes[len(writes)-1].Kind != query.Insert {
		slices.Sort(got.Rows)
	}
	if last.Count != int64(count) || !slices.Equal(got.Rows, want) {
		c.t.Errorf("wrote %d rows and got %q, want %d and %q", last.Count, got.Rows, count, want)
	}
}

func (c *Captured) expectRefusal(reason sources.Reason, writes ...*query.Write) {
	c.t.Helper()
	_, err := c.write(c.t.Context(), writes...)
	if refusal, ok := errors.AsType[*sources.WriteError](err); !ok || refusal.Reason != reason || refusal.Index != len(writes)-1 {
		c.t.Errorf("got %v (%+v), want %s at the last write", err, refusal, reason)
	}
}

func one(write query.Write) []*query.Write { return []*query.Write{&write} }

func testChanges(t *testing.T, source Source) {
	c := source.capture(t, notes())
	scan, column := c.Scan("t1")
	all, id, text := query.Outputs(scan), column("id"), column("it's")
	insert := query.Write{Kind: query.Insert, Table: scan, Columns: all, Rows: cells("5|cy|'; --", "4|DEFAULT|NULL"), Returning: all}
	c.expectWritten(one(insert), 2, "5|cy|'; --", "4|NULL|NULL")

	update := query.Write{Kind: query.Update, Table: scan, Columns: Refs(text), Rows: cells("a"), Where: Compare(column("owner"), query.OpEq, "ann")}
	c.expectWritten(one(update), 1)
	update.Columns, update.Rows, update.Returning = Refs(id, text), cells("9|z"), all
	c.expectWritten(one(update), 1, "9|ann|z")
	update.Where = Compare(id, query.OpEq, "77")
	c.expectWritten(one(update), 0)

	insert.Rows, insert.Returning = cells("6|cy|seen"), nil
	remove := query.Write{Kind: query.Delete, Table: scan, Where: In(id, "2", "6", "77"), Returning: Refs(text)}
	c.expectWritten([]*query.Write{&insert, &remove}, 2, "b", "seen")
	c.Expect(scan, all, "3|Ann|c", "4|NULL|NULL", "5|cy|'; --", "9|ann|z")
}

func testWrittenValues(t *testing.T, source Source) {
	kinds := slices.DeleteFunc(catalog.Kinds(), func(kind catalog.Kind) bool { return slices.Contains(source.Lacks, kind) })
	for _, kind := range kinds {
		// The row shows the type to a source that goes by values.
		source.Write(Table{Name: kind.String(), Key: []string{"id"}, Columns: []Column{{"id", catalog.Int}, {"v", kind}}, Rows: rows("-1|" + samples[kind][1])})
	}
	c := source.capture(t)
	for _, kind := range kinds {
		scan, column := c.Scan(kind.String())
		values := slices.DeleteFunc(slices.Clone(samples[kind]), func(value string) bool { return slices.Contains(source.CannotHold, value) })
		var lines []string
		for i, value := range append(values, Null) {
			lines = append(lines, strconv.Itoa(i)+"|"+value)
		}
		all := query.Outputs(scan)
		c.expectWritten(one(query.Write{Kind: query.Delete, Table: scan, Where: Compare(column("id"), query.OpEq, "-1")}), 1)
		c.expectWritten(one(query.Write{Kind: query.Insert, Table: scan, Columns: all, Rows: cells(lines...), Returning: all}), len(lines), lines...)
		c.Expect(scan, all, lines...)
		for _, value := range values {
			c.Expect(query.Where(scan, Compare(column("v"), query.OpEq, value)), Refs(column("v")), value)
		}
	}
}

func testLongInsert(t *testing.T, source Source) {
	c := source.capture(t, numbers(0))
	scan, column := c.Scan("numbers")
	const count = 35_000
	lines := make([]string, count)
	for n := range lines {
		lines[n] = strconv.Itoa(n) + "|w"
	}
	c.expectWritten(one(query.Write{Kind: query.Insert, Table: scan, Columns: query.Outputs(scan), Rows: cells(lines...)}), count)
	c.expectWritten(one(query.Write{Kind: query.Delete, Table: scan, Where: Compare(column("n"), query.OpGt, "0")}), count-1)
}

func testChecks(t *testing.T, source Source) {
	c := source.capture(t, notes(), Table{Name: "staff", Columns: []Column{{"name", catalog.String}}, Rows: rows("ann", "cy")})
	scan, column := c.Scan("t1")
	staff, staffColumn := c.Scan("staff")
	all, owner := query.Outputs(scan), column("owner")
	for _, rule := range []query.Expr{In(owner, "ann", "cy"), &query.Exists{Query: query.Where(staff, query.Test(query.OpEq, staffColumn("name"), owner))}} {
		for _, refused := range []string{"bob", "ANN", Null} {
			c.expectRefusal(sources.CheckFailed, &query.Write{Kind: query.Insert, Table: scan, Columns: all, Rows: cells("7|ann|x", "8|"+refused+"|x"), Check: rule})
			c.expectRefusal(sources.CheckFailed, &query.Write{Kind: query.Update, Table: scan, Columns: Refs(owner), Rows: cells(refused), Where: rule, Check: rule})
		}
		c.expectWritten(one(query.Write{Kind: query.Update, Table: scan, Columns: Refs(owner), Rows: cells("cy"), Where: rule, Check: rule}), 1)
		c.Expect(scan, all, "1|cy|a", "2|bob|b", "3|Ann|c")
	}
}

func testRollback(t *testing.T, source Source) {
	child := Table{Name: "child", Columns: []Column{{"note", catalog.Int}}, Rows: rows("2"),
		ForeignKeys: []catalog.ForeignKey{{Columns: []string{"note"}, Target: catalog.TableName{Name: "t1"}, TargetColumns: []string{"id"}}}}
	c := source.capture(t, notes(), child)
	scan, column := c.Scan("t1")
	all, id := query.Outputs(scan), column("id")
	first := &query.Write{Kind: query.Insert, Table: scan, Columns: all, Rows: cells("4|cy|d")}
	c.expectRefusal(sources.ViolatesUnique, first, &query.Write{Kind: query.Insert, Table: scan, Columns: all, Rows: cells("5|cy|e", "4|cy|again")})
	c.expectRefusal(sources.ViolatesForeignKey, first, &query.Write{Kind: query.Delete, Table: scan, Where: In(id, "1", "2")})
	c.expectRefusal(sources.TooManyReturned, first, &query.Write{Kind: query.Delete, Table: scan, Where: In(id, "1", "3", "4"), Returning: all, MostReturned: 2})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.write(ended, first); !errors.Is(err, context.Canceled) {
		t.Errorf("a write under an ended context gave %v", err)
	}
	c.Expect(scan, all, "1|ann|a", "2|bob|b", "3|Ann|c")
}

func testWriteAfterDrift(t *testing.T, source Source) {
	table := Table{Name: "t", Columns: []Column{{"a", catalog.Int}, {"b", catalog.String}}}
	c := source.capture(t, table)
	scan, _ := c.Scan("t")
	insert := &query.Write{Kind: query.Insert, Table: scan, Columns: query.Outputs(scan), Rows: cells("1|007")}
	for _, columns := range [][]Column{{{"a", catalog.Int}, {"b", catalog.Int}}, {{"a", catalog.Int}}} {
		table.Columns = columns
		source.Write(table)
		if _, err := c.write(t.Context(), insert); sources.FailureOf(err) != sources.Drift {
			t.Errorf("with the columns %v, got %v; want drift", columns, err)
		}
	}
	c.Recapture()
	scan, _ = c.Scan("t")
	c.Expect(scan, query.Outputs(scan))
}
