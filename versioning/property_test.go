package versioning_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"qis/catalog"
	"qis/internal/store"
	"qis/internal/testkit/catalogtest"
	"qis/versioning"
)

// database is a simulated source. Its few names collide, and are reused often.
type database struct {
	*rand.Rand
	epoch, lastID int
	proves        bool
	tables        []*simulated
}

type simulated struct {
	name, origin string
	columns      []*catalog.ColumnDef
	key          *catalog.ColumnDef
	references   map[*catalog.ColumnDef]*simulated
}

var (
	tablePool  = texts{"a", "b", "c", "a_aggregate", "a b", "a_b", "Query"}
	columnPool = texts{"id", "a_id", "b_id", "a", "as", "x y", "x_y", "id_v2", "_not"}
)

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

func (db *database) id() string { db.lastID++; return strconv.Itoa(db.lastID) }

func (db *database) migrate() {
	name := pick(db.Rand, tablePool)
	free := !slices.ContainsFunc(db.tables, func(t *simulated) bool { return t.name == name })
	if len(db.tables) == 0 || free && db.IntN(4) == 0 {
		id := &catalog.ColumnDef{Name: "id", Origin: db.id(), Type: catalog.Int.Type()}
		db.tables = append(db.tables, &simulated{name, db.id(), []*catalog.ColumnDef{id}, id, map[*catalog.ColumnDef]*simulated{}})
		return
	}
	switch table := pick(db.Rand, db.tables); db.IntN(20) {
	case 0:
		db.tables = slices.DeleteFunc(db.tables, func(t *simulated) bool { return t == table })
	case 1, 2, 3:
		if free {
			table.name = name
		}
	case 4:
		other := pick(db.Rand, db.tables)
		table.name, other.name = other.name, table.name
	case 5:
		db.epoch++
		other := pick(db.Rand, db.tables)
		table.origin, other.origin = other.origin, table.origin
	default:
		db.alter(table)
	}
}

func (db *database) alter(table *simulated) {
	column, name := pick(db.Rand, table.columns), pick(db.Rand, columnPool)
	free := !slices.ContainsFunc(table.columns, func(c *catalog.ColumnDef) bool { return c.Name == name })
	switch n := db.IntN(13); {
	case n < 3 && free:
		table.columns = append(table.columns, &catalog.ColumnDef{Name: name, Origin: db.id(), Type: catalog.Int.Type()})
	case n < 6 && free:
		column.Name = name
	case n == 6 && len(table.columns) > 1:
		table.columns = slices.DeleteFunc(table.columns, func(c *catalog.ColumnDef) bool { return c == column })
	case n == 7:
		column.Type, column.Native = pick(db.Rand, catalog.Kinds()[:3]).Type(), pick(db.Rand, texts{"short", "long"})
	case n == 8:
		column.NotNull, column.Comment = db.IntN(2) == 0, pick(db.Rand, texts{"", "note"})
	case n == 9:
		table.key = column
	case n == 10:
		delete(table.references, column)
	default:
		table.references[column] = pick(db.Rand, db.tables)
	}
}

func (db *database) schema() *catalog.Schema {
	schema := &catalog.Schema{Epoch: mark(db.proves, strconv.Itoa(db.epoch))}
	for _, table := range db.tables {
		captured := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: catalog.TableName{Name: table.name}, Origin: table.origin}}
		for _, column := range table.columns {
			captured.Columns = append(captured.Columns, *column)
			if column == table.key {
				captured.Key = texts{column.Name}
			}
			if target := table.references[column]; slices.Contains(db.tables, target) && slices.Contains(target.columns, target.key) {
				captured.ForeignKeys = append(captured.ForeignKeys, catalog.ForeignKey{
					Columns: texts{column.Name}, Target: catalog.TableName{Name: target.name}, TargetColumns: texts{target.key.Name},
				})
			}
		}
		schema.Tables = append(schema.Tables, captured)
	}
	return schema
}

// curate makes one random decision, which may well be refused.
func (db *database) curate(d *versioning.Draft) error {
	source := d.Catalog().Source("s")
	if proposals := versioning.Proposals(source); len(proposals) > 0 && db.IntN(2) == 0 {
		p := pick(db.Rand, proposals)
		return d.ConfirmRename("s", p.From, p.To)
	}
	table := pick(db.Rand, source.Tables)
	element := table.Name.String() + mark(db.IntN(3) > 0, "."+pick(db.Rand, table.Columns).Name)
	switch db.IntN(4) {
	case 0:
		_ = d.Restore("s", element, "1")
	case 1:
		_ = d.Retire("s", element)
	case 2:
		return d.PutQuery(catalog.Query{Name: "q", SQL: element})
	}
	return d.Annotate("s", element, catalog.Annotation{Text: element})
}

func TestRandomHistories(t *testing.T) {
	for seed := range uint64(9) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			db := &database{Rand: rand.New(rand.NewPCG(seed, 1)), proves: seed%3 > 0}
			s, err := store.Open(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			r := recorded{history: start(t), store: s}
			db.migrate()
			r.step(func(d *versioning.Draft) error { return d.Capture("s", r.options, db.schema()) })
			for i := 0; i < 40 && !t.Failed(); i++ {
				old := db.schema()
				for range 1 + db.IntN(4) {
					db.migrate()
				}
				r.step(func(d *versioning.Draft) error { return d.Capture("s", r.options, db.schema()) })
				same(t, catalogtest.Outline(catalogtest.Replay(old, r.deltas)), catalogtest.Outline(db.schema()))
				r.step(db.curate)
				checkBindings(t, r.catalog, db.schema())
				settled := r.catalog
				if r.captureSchema(db.schema()); r.catalog != settled {
					t.Error("the same schema made a version")
				}
			}
			r.checkStored()
		})
	}
}

// recorded is a history that is stored, and checked, at each step.
type recorded struct {
	*history
	store    *store.Store
	versions []*catalog.Catalog
	frozen   []string
}

func (r *recorded) step(change func(*versioning.Draft) error) {
	previous := r.catalog
	if r.do(change); r.catalog == previous {
		return
	}
	after := publishedNames(r.T, r.catalog)
	for name, meaning := range publishedNames(r.T, previous) {
		if after[name] != meaning {
			r.Errorf("%s was %s, and is now %q", name, meaning, after[name])
		}
	}
	if err := r.store.Publish(r.Context(), previous, r.catalog, r.deltas, store.AuditEntry{}); err != nil {
		r.Fatal(err)
	}
	r.versions, r.frozen = append(r.versions, r.catalog), append(r.frozen, freeze(r.catalog))
}

func (r *recorded) checkStored() {
	for i, c := range r.versions {
		if freeze(c) != r.frozen[i] {
			r.Fatalf("version %d was changed after it was made", c.Version)
		}
		loaded, err := r.store.At(r.Context(), c.Version)
		if err != nil || loaded.Stamp != c.Stamp || loaded.LastID != c.LastID ||
			!reflect.DeepEqual(loaded.Sources, c.Sources) || !reflect.DeepEqual(loaded.Queries, c.Queries) {
			r.Fatalf("version %d did not survive the store: %v", c.Version, err)
		}
	}
}

func freeze(c *catalog.Catalog) string {
	text, _ := json.Marshal([]any{c, c.Sources[0].Tables})
	return string(text)
}

// publishedNames maps each name to what it means, and checks that it is legal and means one thing.
func publishedNames(t *testing.T, c *catalog.Catalog) map[string]string {
	names := map[string]string{}
	add := func(scope, name string, meaning ...any) {
		text := fmt.Sprintln(meaning...)
		if other, taken := names[scope+name]; !catalog.Legal(name) || taken && other != text {
			t.Errorf("%s%s is illegal, or both %s and %s", scope, name, other, text)
		}
		names[scope+name] = text
	}
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			for _, suffix := range append(catalog.Suffixes(), "") {
				add("", table.NameWith(suffix), table.ID, suffix)
			}
			for _, column := range table.Columns {
				for _, field := range column.Fields {
					add(table.Published+".", field.Name, column.ID, field.Type)
				}
			}
			for i, relation := range table.Relations {
				if add(table.Published+".", relation.Name, i, relation.Columns, relation.Many); relation.Many {
					add(table.Published+".", relation.Aggregate, i, "aggregate")
				}
			}
			for _, part := range table.Key {
				add(table.Published+"(", part.Name, table.Key)
			}
		}
	}
	return names
}

// checkBindings holds every element to the binding rule, and every foreign key to being served both ways.
func checkBindings(t *testing.T, c *catalog.Catalog, schema *catalog.Schema) {
	source := c.Source("s")
	same(t, catalogtest.Outline(versioning.Captured(source)), catalogtest.Outline(schema))
	served := map[string]bool{}
	for _, table := range source.Tables {
		if table.Status == catalog.Removed {
			continue
		}
		twin := source.Table(table.Def.Name)
		if twin.Status != catalog.Live || !reflect.DeepEqual(twin.Def, table.Def) {
			t.Errorf("%s is bound to %+v, which is stale", table.Name, table.Def)
		}
		for _, column := range table.Columns {
			present := twin.Column(column.Def.Name)
			exists := present != nil && present.Status == catalog.Live
			if isBound := column.Status == catalog.Live || column.Status == catalog.Renamed; isBound != exists ||
				isBound && (present.Def != column.Def || column.Current().Type != column.Def.Type) {
				t.Errorf("%s.%s is %q and bound to %+v", table.Name, column.Name, column.Status, column.Def)
			}
		}
		for _, relation := range table.Relations {
			if _, target := c.Table(relation.Target); relation.Lost.Version == 0 && table == twin {
				served[fmt.Sprint(relation.Many, table.Name, table.ColumnByID(relation.Columns[0]).Def.Name,
					target.Def.Name, target.ColumnByID(relation.TargetColumns[0]).Def.Name)] = true
			}
		}
	}
	declared := map[string]bool{}
	for _, table := range schema.Tables {
		for _, key := range table.ForeignKeys {
			declared[fmt.Sprint(false, table.Name, key.Columns[0], key.Target, key.TargetColumns[0])] = true
			declared[fmt.Sprint(true, key.Target, key.TargetColumns[0], table.Name, key.Columns[0])] = true
		}
	}
	if !reflect.DeepEqual(served, declared) {
		t.Errorf("relations are %v, and foreign keys %v", served, declared)
	}
}
