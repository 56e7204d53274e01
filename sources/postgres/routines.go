package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// A catalog.Routine.Reading says what a call gives. That of one value is followed by a space and the name of its column.
const (
	givesRows    = "rows"
	givesRow     = "row"
	givesValue   = "value"
	givesNothing = "nothing"
	isProcedure  = "procedure"
)

const (
	// routineQuery takes a schema and a name.
	routineQuery = `SELECT p.oid, p.prokind, p.prorettype, t.typrelid, p.proretset, p.pronargs - p.pronargdefaults,
		has_function_privilege(p.oid, 'EXECUTE'), coalesce(obj_description(p.oid, 'pg_proc'), ''), t.typname
		FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_type t ON t.oid = p.prorettype JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
		WHERE n.nspname = $1 AND p.proname = $2`
	parametersQuery = `SELECT coalesce(p.proargnames[a.place], ''), a.type, coalesce(p.proargmodes[a.place], 'i')
		FROM pg_catalog.pg_proc p, unnest(coalesce(p.proallargtypes, p.proargtypes::oid[])) WITH ORDINALITY a (type, place)
		WHERE p.oid = $1::oid ORDER BY a.place`
	membersQuery = `SELECT attname, atttypid FROM pg_catalog.pg_attribute WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum`
	typeQuery    = `SELECT format_type(oid, -1), typcollation, typtype = 'p', typrelid FROM pg_catalog.pg_type WHERE oid = $1::oid`
)

// firstComputed numbers the columns that routines compute, after any that a table can store.
const firstComputed = 10_000

// typed is a name with the oid of a type.
type typed struct {
	name string
	oid  uint32
}

// routine is a function or a procedure as the catalog has it.
type routine struct {
	oid, result, resultTable uint32
	name                     catalog.TableName
	procedure, many          bool
	resultName, comment      string
	required                 int
	inputs, outputs          []typed
}

var _ sources.Programmable = (*Connector)(nil)

// Serve implements sources.Programmable.
func (c *Connector) Serve(programs sources.Programs) error {
	c.programs = programs
	return nil
}

// readPrograms adds a table or a column for each routine and native query, before the collations and types of all columns are read.
func (c *capture) readPrograms(derived map[uint32]derivedType) {
	for _, dotted := range slices.Sorted(maps.Keys(c.programs.Routines)) {
		name := sources.RoutineName(dotted, c.dialect.firstSchema)
		r, err := c.findRoutine(name)
		if err == nil {
			err = c.addRoutine(r, c.programs.Routines[dotted], derived)
		}
		c.noteFault(name, err)
	}
	for i, native := range c.programs.Natives {
		c.noteFault(native.Table(), c.addNative(native, uint32(i), derived))
	}
}

func (c *capture) noteFault(name catalog.TableName, err error) {
	if err != nil {
		c.faults = append(c.faults, func() { sources.ReportProgram(&c.schema, c.previous, name, err) })
	}
}

func oidParameter(oid uint32) [][]byte { return [][]byte{scalar.Integer(int64(oid))} }

func (c *capture) findRoutine(name catalog.TableName) (*routine, error) {
	var found []*routine
	permitted := false
	c.each(routineQuery, [][]byte{scalar.Text(cmp.Or(name.Schema, c.dialect.firstSchema)), scalar.Text(name.Name)}, func(r row) {
		found = append(found, &routine{
			oid: r.number(0), name: name, procedure: string(r[1]) == "p", result: r.number(2), resultTable: r.number(3), many: r.flag(4),
			required: int(r.number(5)), comment: string(r[7]), resultName: string(r[8]),
		})
		permitted = r.flag(6)
	})
	switch {
	case len(found) == 0:
		return nil, errors.New("the database has no function or procedure of that name")
	case len(found) > 1:
		return nil, errors.New("several functions have that name: call the one that you mean in a native query")
	case !permitted:
		return nil, errors.New("the EXECUTE privilege on it is missing")
	}
	r := found[0]
	variadic := false
	c.each(parametersQuery, oidParameter(r.oid), func(p row) {
		parameter := typed{string(p[0]), p.number(1)}
		mode := string(p[2])
		variadic = variadic || mode == "v"
		if mode == "i" || mode == "b" {
			r.inputs = append(r.inputs, parameter)
		}
		if mode != "i" {
			r.outputs = append(r.outputs, parameter)
		}
	})
	if variadic || r.procedure && r.outputs != nil {
		return nil, errors.New("it is variadic, or a procedure with OUT parameters")
	}
	return r, nil
}

func (c *capture) addRoutine(r *routine, kind catalog.RoutineKind, derived map[uint32]derivedType) error {
	switch {
	case kind == catalog.FieldRoutine:
		return c.addComputed(r, derived)
	case r.procedure && kind != catalog.MutationRoutine:
		return errors.New("a procedure can only be a mutation")
	case slices.ContainsFunc(slices.Collect(maps.Values(c.tables)), func(t *table) bool { return t.Name == r.name }):
		return errors.New("a table has the same name")
	}
	t := &table{TableDef: catalog.TableDef{Name: r.name, Comment: r.comment, Routine: catalog.Routine{Kind: kind}}}
	for i, parameter := range r.inputs {
		parameter.name = cmp.Or(parameter.name, unnamedInput+strconv.Itoa(i+1))
		input, err := c.inputOf(parameter, derived)
		if err != nil {
			return err
		}
		input.Optional = i >= r.required
		t.Inputs = append(t.Inputs, input)
	}
	return c.addCalled(t, r.oid, c.resultOf(r, &t.Routine), derived)
}

// unnamedInput starts the name of a parameter that has none, which is passed by its place.
const unnamedInput = "arg_"

// resultOf lists the columns of a routine's result, and notes how to read it.
func (c *capture) resultOf(r *routine, into *catalog.Routine) (columns []typed) {
	into.Reading = givesRows
	if r.resultTable != 0 && !r.many {
		into.Reading = givesRow
	}
	switch returned := c.tables[r.resultTable]; {
	case r.procedure:
		into.Reading = isProcedure
		return []typed{{sources.Done, pgtype.BoolOID}}
	case r.resultName == "void":
		into.Reading = givesNothing
		return []typed{{sources.Done, pgtype.BoolOID}}
	case returned != nil:
		into.Returns = returned.Name
		return []typed{{sources.Done, pgtype.BoolOID}}
	case r.resultTable != 0:
		c.each(membersQuery, oidParameter(r.resultTable), func(m row) { columns = append(columns, typed{string(m[0]), m.number(1)}) })
		return columns
	case len(r.outputs) > 1:
		for i, output := range r.outputs {
			columns = append(columns, typed{cmp.Or(output.name, "column"+strconv.Itoa(i+1)), output.oid})
		}
		return columns
	}
	name := r.name.Name
	if len(r.outputs) == 1 {
		name = cmp.Or(r.outputs[0].name, name)
	}
	into.Reading = givesValue + " " + name
	return []typed{{name, r.result}}
}

func (c *capture) addCalled(t *table, oid uint32, columns []typed, derived map[uint32]derivedType) error {
	t.usable = true
	t.granted = true
	for i, wanted := range columns {
		if slices.ContainsFunc(columns[:i], func(other typed) bool { return other.name == wanted.name }) {
			return fmt.Errorf("two of its columns are named %s", wanted.name)
		}
		made, err := c.columnOf(wanted, uint32(i+1), derived)
		if err != nil {
			return err
		}
		t.columns = append(t.columns, made)
	}
	c.tables[oid] = t
	c.called = append(c.called, t)
	return nil
}

// addComputed gives a table the column that a function computes from its row.
func (c *capture) addComputed(r *routine, derived map[uint32]derivedType) error {
	var t *table
	if len(r.inputs) > 0 {
		c.each(typeQuery, oidParameter(r.inputs[0].oid), func(found row) { t = c.tables[found.number(3)] })
	}
	switch {
	case t == nil || r.required > 1 || r.many || r.procedure || r.resultTable != 0:
		return errors.New("a field needs a function that takes just the row of a table, and gives one value")
	case slices.ContainsFunc(t.columns, func(other column) bool { return other.Name == r.name.Name }):
		return fmt.Errorf("%s has a column of that name", t.Name)
	}
	made, err := c.columnOf(typed{r.name.Name, r.result}, firstComputed+uint32(len(t.columns)), derived)
	made.Routine = r.name
	made.Generated = true
	made.Comment = r.comment
	if err == nil {
		t.columns = append(t.columns, made)
	}
	return err
}

func (c *capture) columnOf(wanted typed, number uint32, derived map[uint32]derivedType) (made column, err error) {
	mapped := mapType(wanted.oid, derived)
	made = column{number: number, granted: true, baseType: baseOf(wanted.oid, derived)}
	made.ColumnDef = catalog.ColumnDef{Name: wanted.name, Type: mapped.Type, Reading: mapped.method, Lossy: lossy(mapped.Type)}
	made.Enum = c.enums.of(wanted.oid, mapped.Type)
	c.each(typeQuery, oidParameter(wanted.oid), func(r row) {
		made.Native = string(r[0])
		made.collation = r.number(1)
		if r.flag(2) {
			err = fmt.Errorf("%s is of the type %s, which says too little", wanted.name, made.Native)
		}
	})
	return made, err
}

func (c *capture) inputOf(parameter typed, derived map[uint32]derivedType) (catalog.Input, error) {
	described, err := c.columnOf(parameter, 0, derived)
	return catalog.Input{Name: parameter.name, Type: described.Type, Reading: described.Native}, err
}

// addNative has the server describe a query, which runs nothing. Its table gets a key that no object's oid can be.
func (c *capture) addNative(native sources.Native, key uint32, derived map[uint32]derivedType) error {
	names := native.Parameters()
	text := "SELECT * FROM " + sources.FillParameters(native.SQL, func(name string) string {
		placeholder := "$" + strconv.Itoa(slices.Index(names, name)+1)
		if declared, found := native.Types[name]; found {
			return "(" + cast(placeholder, declared) + ")"
		}
		return placeholder
	}) + " described"
	c.exec("SAVEPOINT qis")
	if c.err != nil {
		return nil
	}
	description, err := c.session.conn.Prepare(c.ctx, "", text, nil)
	c.exec("ROLLBACK TO qis")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errors.New(refusal.Message)
	} else if err != nil {
		c.err = err
		return nil
	}
	t := &table{TableDef: native.Def()}
	for i, oid := range description.ParamOIDs {
		if t.Inputs[i], err = c.inputOf(typed{names[i], oid}, derived); err != nil {
			return err
		}
	}
	var columns []typed
	for _, field := range description.Fields {
		columns = append(columns, typed{field.Name, field.DataTypeOID})
	}
	return c.addCalled(t, key+1, columns, derived)
}

// Called implements sqlgen.Calling.
func (d dialect) Called(def *catalog.TableDef, args map[string]string) string {
	typedArg := func(name string) string { return "(" + args[name] + "::" + def.Input(name).Reading + ")" }
	if def.Routine.Kind == catalog.NativeQuery {
		return sources.FillParameters(def.Routine.Reading, typedArg)
	}
	var given []string
	byPlace := true
	for _, input := range def.Inputs {
		switch {
		case args[input.Name] == "":
			byPlace = false
		case byPlace:
			given = append(given, typedArg(input.Name))
		default:
			given = append(given, d.Quote(input.Name)+" => "+typedArg(input.Name))
		}
	}
	call := sqlgen.Function(d.Table(def), given...)
	switch gives, column, _ := strings.Cut(def.Routine.Reading, " "); gives {
	case givesRow:
		return "(SELECT * FROM " + call + " called WHERE NOT called.* IS NULL)" // a null row comes as a row of nulls
	case givesValue:
		return "(SELECT * FROM " + call + " called (" + d.Quote(column) + "))"
	case givesNothing:
		return "(SELECT true AS " + sources.Done + " FROM " + call + ")"
	}
	return call
}

// Computed implements sqlgen.Computing.
func (d dialect) Computed(column *catalog.ColumnDef, alias string) string {
	return sqlgen.Function(d.Table(&catalog.TableDef{Name: column.Routine}), alias+".*")
}
