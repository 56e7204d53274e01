package drift

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/catalogtest"
	"qis/versioning"
)

// The model of a source under random DDL. Each table has the rows 1 to 3, and each column
// holds its own mark plus the row's id, so that a value shows which column it came from.
type (
	modelColumn struct {
		mark   int
		native string
	}
	modelTable struct {
		columns map[string]*modelColumn
		// aliases are the proved renames of columns.
		aliases map[string]string
	}
	model struct {
		*rand.Rand
		proves  bool
		marks   int
		tables  map[string]*modelTable
		aliases map[string]string
	}
)

var (
	modelTables  = []string{"t", "u", "v"}
	modelColumns = []string{"a", "b", "c", "d"}
	modelTypes   = []string{"int", "bigint", "text", "varchar(20)"}
)

func (m *model) pick(names []string) string { return names[m.IntN(len(names))] }

func (m *model) addColumn(table, name string) string {
	m.marks += 10
	column := &modelColumn{m.marks, m.pick(modelTypes)}
	m.tables[table].columns[name] = column
	delete(m.tables[table].aliases, name)
	return fmt.Sprintf("ALTER TABLE %s ADD %s %s; UPDATE %[1]s SET %[2]s = id + %[4]d;", table, name, column.native, column.mark)
}

// step changes the model, and gives the DDL that does the same. A table's name is not used again
// once it is renamed: the binding rule for names that change hands has tests of its own.
func (m *model) step() string {
	name, column, other := m.pick(modelTables), m.pick(modelColumns), m.pick(modelColumns)
	name = followAliases(name, m.aliases)
	table := m.tables[name]
	switch choice := m.IntN(12); {
	case table == nil:
		m.tables[name] = &modelTable{map[string]*modelColumn{}, map[string]string{}}
		return fmt.Sprintf("CREATE TABLE %s(id int PRIMARY KEY); INSERT INTO %[1]s VALUES (1), (2), (3);", name) + m.addColumn(name, column)
	case table.columns[column] == nil:
		return m.addColumn(name, column)
	case choice == 0 && len(table.aliases) == 0:
		delete(m.tables, name)
		return "DROP TABLE " + name + ";"
	case choice == 1 && m.tables[name+"x"] == nil:
		m.tables[name+"x"] = table
		if delete(m.tables, name); m.proves {
			m.aliases[name] = name + "x"
		}
		return fmt.Sprintf("ALTER TABLE %s RENAME TO %[1]sx;", name)
	case choice < 4:
		delete(table.columns, column)
		return fmt.Sprintf("ALTER TABLE %s DROP COLUMN %s;", name, column)
	case choice < 8 && table.columns[other] == nil:
		table.columns[other] = table.columns[column]
		delete(table.aliases, other)
		if delete(table.columns, column); m.proves {
			table.aliases[column] = other
		}
		return fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO %s;", name, column, other)
	case !m.proves:
		return fmt.Sprintf("ALTER TABLE %s DROP COLUMN %s;", name, column) + m.addColumn(name, column)
	case choice < 10:
		return fmt.Sprintf("ALTER TABLE %s ALTER %s TYPE %s USING %[2]s::%[3]s;", name, column, m.pick(modelTypes))
	}
	return fmt.Sprintf("ALTER TABLE %s ALTER %s %s NOT NULL;", name, column, m.pick([]string{"SET", "DROP"}))
}

func followAliases(name string, aliases map[string]string) string {
	for aliases[name] != "" {
		name = aliases[name]
	}
	return name
}

// modelOperation reads one field of a table, and sorts by it or only shows it.
type modelOperation struct {
	table, column, field string
	sorts                bool
	// stored names the stored query that does so, if it is not done by GraphQL alone.
	stored string
}

func (o modelOperation) String() string {
	if o.stored != "" {
		return "{ rows: " + o.stored + " { id v } }"
	}
	by := "id"
	if o.sorts {
		by = o.field
	}
	return fmt.Sprintf("{ rows: s_%s(order_by: {%s: desc}) { id v: %s } }", o.table, by, o.field)
}

// answer is the right one by the binding rule, as its rows and its code.
func (m *model) answer(o modelOperation) string {
	table := m.tables[followAliases(o.table, m.aliases)]
	if table == nil {
		return "[] [QUERY_OBSOLETE]"
	}
	switch column := table.columns[followAliases(o.column, table.aliases)]; {
	case column != nil:
		return fmt.Sprintf("[{3 %d} {2 %d} {1 %d}] []", column.mark+3, column.mark+2, column.mark+1)
	case o.sorts:
		return "[] [QUERY_OBSOLETE]"
	}
	return "[{3 <nil>} {2 <nil>} {1 <nil>}] [ELEMENT_REMOVED]"
}

func modelAnswer(response *gateway.Response) string {
	var data struct{ Rows []struct{ ID, V any } }
	_ = json.Unmarshal(response.Data, &data) // a refusal has no data, and shows in the codes
	return fmt.Sprint(data.Rows, harness.Codes(response))
}

func TestDriftUnderRandomDDL(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { driftUnderRandomDDL(t, seed) })
	}
}

func driftUnderRandomDDL(t *testing.T, seed uint64) {
	harness.EachDatabase(t, "CREATE TABLE anchor(id int)", func(t *testing.T, db harness.Database) {
		m := &model{
			Rand: rand.New(rand.NewPCG(seed, 4)), proves: strings.Contains(t.Name(), "postgres"),
			tables: map[string]*modelTable{}, aliases: map[string]string{},
		}
		c, witness := harness.Serve(t, db.Connect("s")), db.Connect("s").Connector
		defer witness.Close()
		var operations []modelOperation
		var history []string
		for len(history) < 30 && !t.Failed() {
			old, before := c.Catalog(t.Context()), map[modelOperation]string{}
			for _, o := range operations {
				before[o] = m.answer(o)
			}
			history = append(history, m.step())
			db.Exec(t, "BEGIN;"+history[len(history)-1]+"COMMIT")
			m.checkUnaware(c, operations, before)
			source, err := c.Capture(t.Context(), "s")
			if err != nil {
				t.Fatal(c.Health()[0].Err, history)
			}

			var deltas []versioning.Delta
			for _, delta := range must(c.Deltas(harness.AsOwner(t), "s", old.Version)) {
				deltas = append(deltas, delta.Delta.Delta)
			}
			was := versioning.Captured(old.Source("s"))
			got, want := catalogtest.Outline(catalogtest.Replay(was, deltas)), catalogtest.Outline(must(witness.Capture(t.Context(), was)))
			if !slices.Equal(got, want) {
				t.Errorf("the old schema plus the deltas is\n%q\nand the new is\n%q", got, want)
			}
			// A name that has gone to another column has other values, and follows the binding rule once that is accepted.
			for pending := c.PendingChanges(harness.AsOwner(t), "s"); len(pending) > 0; pending = c.PendingChanges(harness.AsOwner(t), "s") {
				source = must(c.AcceptChange(harness.AsOwner(t), "s", pending[0].Element))
			}
			operations = m.addOperations(c, source, operations)
			m.checkAll(c, operations)
		}
		if t.Failed() {
			t.Logf("seed %d, after:\n%s", seed, strings.Join(history, "\n"))
		}
	})
}

// addOperations adds, for each new field, two in GraphQL and one that is stored.
func (m *model) addOperations(c harness.Client, source *catalog.Source, operations []modelOperation) []modelOperation {
	for _, table := range source.Tables[1:] {
		for _, column := range table.Columns[1:] {
			shows := modelOperation{table: table.Name.Name, column: column.SourceName(), field: column.Current().Name}
			if slices.Contains(operations, shows) {
				continue
			}
			sorts := shows
			sorts.sorts = true
			stored, by := shows, "id"
			if m.IntN(2) == 0 {
				stored, by = sorts, column.Name
			}
			stored.stored = fmt.Sprint("q", len(operations))
			sql := fmt.Sprintf("SELECT id, %s AS v FROM s.%s ORDER BY %s DESC", column.Name, table.Name, by)
			if saved := c.Ask(fmt.Sprintf("mutation { qisSaveQuery(name: %q, sql: %q) { name } }", stored.stored, sql)); saved.Errors != nil {
				c.T.Fatal(sql, saved.Errors)
			}
			operations = append(operations, shows, sorts, stored)
		}
	}
	return operations
}

// checkUnaware asks before any capture. A name that has come back may not be known yet, but no rows may be wrong.
func (m *model) checkUnaware(c harness.Client, operations []modelOperation, before map[modelOperation]string) {
	for _, i := range m.Perm(len(operations)) {
		o := operations[i]
		got := modelAnswer(c.Ask(o.String()))
		waits := got == "[] [QUERY_OBSOLETE]" || got == "[{3 <nil>} {2 <nil>} {1 <nil>}] [MEANING_CHANGED]" || strings.Contains(got, "MEANING_UNCONFIRMED")
		if got != m.answer(o) && got != before[o] && (!waits || len(c.PendingChanges(harness.AsOwner(c.T), "s")) == 0) {
			c.T.Errorf("before the capture, %s gave %s, want %s", o, got, m.answer(o))
		}
	}
}

func (m *model) checkAll(c harness.Client, operations []modelOperation) {
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: must(c.SDL(harness.AsOwner(c.T), 0))})
	if err != nil {
		c.T.Fatal(err)
	}
	for _, o := range operations {
		if _, errs := gqlparser.LoadQueryWithRules(schema, o.String(), nil); errs != nil {
			c.T.Errorf("%s is no longer valid: %v", o, errs)
		}
		if got := modelAnswer(c.Ask(o.String())); got != m.answer(o) {
			c.T.Errorf("%s gave %s, want %s", o, got, m.answer(o))
		}
	}
}

// survivableMigration is the ith of a series that leaves the answers about genesAndProteins as they are.
func survivableMigration(i int, engine string) string {
	round := i / 5
	table, column := fmt.Sprint("gene", round), fmt.Sprint("location", round)
	if round == 0 {
		table, column = "gene", "location"
	}
	native := []string{"bigint", "text", "int"}[round%3]
	switch {
	case i%5 == 0:
		return fmt.Sprintf("ALTER TABLE protein ADD extra%d text", round)
	case i%5 == 1:
		return fmt.Sprintf("ALTER TABLE protein DROP COLUMN extra%d", round)
	case engine == "mysql":
		return "ALTER TABLE gene MODIFY symbol text" + []string{" NOT NULL", ""}[i%2] + ", MODIFY size " + native
	case engine == "sqlite":
		return rebuiltGene("id int PRIMARY KEY, symbol text"+[]string{" NOT NULL", ""}[i%2]+", location text, size "+native, "SELECT * FROM gene")
	case i%5 == 2:
		return fmt.Sprintf("ALTER TABLE %s ALTER size TYPE %s USING size::%[2]s", table, native)
	case i%5 == 3:
		return fmt.Sprintf("ALTER TABLE %s RENAME %s TO location%d", table, column, round+1)
	}
	return fmt.Sprintf("ALTER TABLE %s RENAME TO gene%d", table, round+1)
}

func TestDriftFailsNoRequestUnderLoad(t *testing.T) {
	t.Parallel()
	probes := []probe{
		asked(`{ s_gene(where: {size: {_gt: 10}}) { symbol location size proteins { name } } }`,
			`{"s_gene":[{"symbol":"B","location":"2q","size":20,"proteins":[{"name":"b"}]}]}`),
		storedAs("SELECT g.location, g.size FROM s.gene g JOIN s.protein p ON p.gene_id = g.id WHERE p.name = 'a'", "location size", `[{"location":"1p","size":10}]`),
	}
	harness.EachDatabase(t, harness.GenesAndProteins, func(t *testing.T, db harness.Database) {
		c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Queries: []declare.Query{harness.StoredQuery("q", probes[1].sql)}})
		var answered atomic.Int64
		var done atomic.Bool
		var load sync.WaitGroup
		defer load.Wait()
		defer done.Store(true)
		for i := range 4 {
			load.Go(func() {
				for ; !done.Load() && !t.Failed(); answered.Add(1) {
					probes[i%2].send(c, "load")
				}
			})
		}
		for i := 0; i < 100 && !t.Failed(); i++ {
			db.Exec(t, survivableMigration(i, path.Base(t.Name())))
			enough := answered.Load() + 12
			awaitTrue(t, "requests", func() bool { return answered.Load() >= enough || t.Failed() })
		}
	})
}

// These are the facts that schema-diffing tools go by.
func TestDriftOnlyAddsToTheSchemaAndDeprecates(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, harness.GenesAndProteins)
	c := harness.Serve(t, db.Connect("s"))
	before := must(gqlparser.LoadSchema(&ast.Source{Input: must(c.SDL(harness.AsOwner(t), 0))}))
	db.Exec(t, "ALTER TABLE gene DROP location; ALTER TABLE gene RENAME symbol TO code; ALTER TABLE gene ALTER size TYPE text; DROP TABLE pseudo")
	must(c.Capture(t.Context(), "s"))
	after := must(gqlparser.LoadSchema(&ast.Source{Input: must(c.SDL(harness.AsOwner(t), 0))}))
	var deprecated, retyped []string
	for name, old := range before.Types {
		now := after.Types[name]
		if now == nil || slices.ContainsFunc(old.EnumValues, func(v *ast.EnumValueDefinition) bool { return now.EnumValues.ForName(v.Name) == nil }) {
			t.Fatalf("%s or one of its values was removed", name)
		}
		for _, field := range old.Fields {
			switch heir := now.Fields.ForName(field.Name); {
			case heir == nil || len(heir.Arguments) != len(field.Arguments):
				t.Errorf("%s.%s or one of its arguments was removed", name, field.Name)
			case heir.Type.String() != field.Type.String():
				retyped = append(retyped, name+"."+field.Name+": "+heir.Type.String())
			case name == "s_gene" && heir.Directives.ForName("deprecated") != nil:
				deprecated = append(deprecated, field.Name)
			}
		}
	}
	// The one change that such tools call breaking: what is gone can no longer be promised.
	if got := fmt.Sprint(deprecated, retyped); got != "[symbol location size] [s_pseudo.id: Int]" {
		t.Error("deprecated and retyped:", got)
	}
}
