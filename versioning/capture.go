package versioning

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

// capture is the work of bringing one source's elements up to date with one schema.
type capture struct {
	*edit
	// found holds the schema's tables, and held the names of those that exist but cannot be read.
	found map[catalog.TableName]*catalog.CapturedTable
	held  map[catalog.TableName]bool
	// index gives the place of each table element, by name.
	index map[catalog.TableName]int
	// bindings holds, for each table element, the table that it stands for: nil if it is removed or held.
	bindings []*catalog.CapturedTable
	// sameEpoch is set where the origins in the schema can be compared with those in the catalog.
	sameEpoch bool
	// copied is that of the schema.
	copied bool
	overrides
}

// Capture binds a source's elements to the schema that it has now, and publishes what is new.
// A source's first capture gives no deltas. Stated renames count as if the source had proved them.
func (d *Draft) Capture(name string, options SourceOptions, schema *catalog.Schema, stated ...Rename) error {
	if schema.Service != nil {
		return placed(options.Place, ofSource(name, d.captureService(name, options, *schema.Service)))
	}
	if i := d.sourceIndex(name); i >= 0 && d.sources[i].Service != nil {
		return placed(options.Place, ofSource(name, errors.New("the catalog has it as a GraphQL service: give this source another name")))
	}
	lastID := d.lastID
	first := d.sourceIndex(name) < 0
	e := d.editSource(name)
	e.source.Detached = false
	e.source.AllNullable = options.AllNullable
	e.source.CodePoint = options.CodePoint
	e.source.Overrides = options.overrides(name)
	if err := e.evolveAsStated(schema, stated); err != nil {
		d.lastID, d.roots = lastID, nil
		return placed(options.Place, ofSource(name, err))
	}
	e.commit()
	if first {
		return nil
	}
	deltas := append(diff(e.before, e.source), meaningDeltas(e.before, e.source, d.stamp.Version)...)
	if len(stated) == 0 {
		deltas = append(deltas, lateRenames(e.before, e.source)...)
	}
	for _, delta := range deltas {
		d.report(name, delta)
	}
	return nil
}

func ofSource(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("source %s: %w", name, err)
}

func (e *edit) evolve(schema *catalog.Schema) error {
	c := &capture{edit: e, copied: schema.Copied, sameEpoch: schema.Epoch != "" && schema.Epoch == e.source.Epoch}
	if err := c.read(schema); err != nil {
		return err
	}
	if e.source.Service != nil {
		c.evolveService()
		return nil
	}
	c.bindTables()
	c.trackLabels(schema.Epoch)
	c.examineTables()
	if err := c.resolveOverrides(); err != nil {
		return err
	}
	if err := c.publishTables(); err != nil {
		return err
	}
	for i, captured := range c.bindings {
		if captured == nil {
			continue
		}
		c.defineTable(i)
		if err := c.publishColumns(i); err != nil {
			return err
		}
		c.publishKey(i)
		c.publishArguments(i)
		c.publishArbiters(i)
	}
	c.publishRelations()
	c.carryAnnotations()
	e.source.Epoch, e.source.Mappings = schema.Epoch, append([]catalog.Mapping(nil), schema.Mappings...)
	return nil
}

// read indexes the schema, and refuses one that no connector should have made.
func (c *capture) read(schema *catalog.Schema) error {
	c.found = make(map[catalog.TableName]*catalog.CapturedTable, len(schema.Tables))
	c.held = map[catalog.TableName]bool{}
	seen := map[string]bool{}
	for _, table := range schema.Tables {
		if c.found[table.Name] != nil {
			return fmt.Errorf("two tables are named %s", table.Name)
		}
		clear(seen)
		for i := range table.Columns {
			column := &table.Columns[i]
			if seen[column.Name] {
				return fmt.Errorf("two columns are named %s", columnElement(table.Name, column.Name))
			}
			if column.Type.Kind == 0 {
				return fmt.Errorf("column %s has no type", columnElement(table.Name, column.Name))
			}
			seen[column.Name] = true
		}
		if len(table.Columns) == 0 {
			c.held[table.Name] = true
		} else {
			c.found[table.Name] = table
		}
	}
	for _, problem := range schema.Problems {
		if problem.Table.Name != "" && c.found[problem.Table] == nil {
			c.held[problem.Table] = true
		}
	}
	return nil
}

// Captured is the schema that a source was last found to have, with any assumed keys. Tables that
// could not be read then are as they were before. It is nil for a nil source.
func Captured(source *catalog.Source) *catalog.Schema {
	if source == nil {
		return nil
	}
	schema := &catalog.Schema{Epoch: source.Epoch, Mappings: source.Mappings, Answers: source.Answers}
	if source.Service != nil {
		schema.Service = &source.Service.Latest
	}
	for _, table := range source.Tables {
		if table.Status == catalog.Live {
			schema.Tables = append(schema.Tables, capturedTable(table))
		}
	}
	for _, name := range source.Unreadable {
		schema.Problems = append(schema.Problems, catalog.Problem{Table: name, Message: "it has never been read"})
	}
	return schema
}

// liveColumns lists the columns that the source's table has, in its order.
func liveColumns(table *catalog.Table) []*catalog.Column {
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c *catalog.Column) bool { return c.Status != catalog.Live })
	slices.SortFunc(columns, func(a, b *catalog.Column) int { return a.Position - b.Position })
	return columns
}

func capturedTable(table *catalog.Table) *catalog.CapturedTable {
	columns := liveColumns(table)
	captured := &catalog.CapturedTable{TableDef: table.Def, Columns: make([]catalog.ColumnDef, len(columns))}
	for i, column := range columns {
		captured.Columns[i] = column.Def
	}
	return captured
}

func compareTableNames(a, b catalog.TableName) int {
	return cmp.Or(strings.Compare(a.Schema, b.Schema), strings.Compare(a.Name, b.Name))
}

func columnElement(table catalog.TableName, column string) string {
	return table.String() + "." + catalog.QuoteName(column)
}
