package mysql

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

// A catalog.Routine.Reading is one of the server's words for a routine.
const (
	isFunction  = "FUNCTION"
	isProcedure = "PROCEDURE"
)

// parametersQuery has a row at position 0 for a function's result, and one with none for a procedure that takes nothing.
const parametersQuery = `SELECT r.routine_name, r.routine_type, lpad(coalesce(p.ordinal_position, 0), 5, '0'), p.parameter_mode, p.parameter_name,
	p.data_type, p.dtd_identifier, r.routine_comment FROM information_schema.routines r LEFT JOIN information_schema.parameters p
	ON p.specific_schema = r.routine_schema AND p.specific_name = r.specific_name AND p.routine_type = r.routine_type WHERE r.routine_schema = %s`

var _ sources.Programmable = (*Connector)(nil)

// Serve implements sources.Programmable.
func (c *Connector) Serve(programs sources.Programs) error {
	for name, kind := range programs.Routines {
		if kind == catalog.FieldRoutine {
			return fmt.Errorf("routines: %s cannot be a field, since no function of MySQL takes a row", name)
		}
	}
	c.programs = programs
	return nil
}

func (c *capture) addPrograms(ctx context.Context, programs sources.Programs, listings []listing, previous *catalog.Schema) error {
	for _, dotted := range slices.Sorted(maps.Keys(programs.Routines)) {
		name := sources.RoutineName(dotted, c.dialect.firstSchema)
		if err := c.addRoutine(name, programs.Routines[dotted], listings); err != nil {
			sources.ReportProgram(&c.schema, previous, name, err)
		}
	}
	for _, native := range programs.Natives {
		err := c.addNative(ctx, native)
		if err != nil && numberOf(err) == 0 {
			return err
		}
		if err != nil {
			sources.ReportProgram(&c.schema, previous, native.Table(), err)
		}
	}
	return nil
}

func (c *capture) addRoutine(name catalog.TableName, kind catalog.RoutineKind, listings []listing) error {
	var rows [][]string
	for _, l := range listings {
		for _, r := range l.parameters {
			if c.nameIn(l, r[0]) == name {
				rows = append(rows, r)
			}
		}
	}
	switch {
	case rows == nil:
		return errors.New("the database has no function or procedure of that name that the account may run")
	case len(runs(rows)) > 1 || c.tables[name] != nil:
		return errors.New("a table or another routine has the same name")
	case rows[0][1] == isProcedure && kind != catalog.MutationRoutine:
		return errors.New("a procedure can only be a mutation, since MySQL does not tell what it returns")
	}
	table := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: name, Comment: rows[0][7], Routine: catalog.Routine{Kind: kind, Reading: rows[0][1]}}}
	table.Columns = []catalog.ColumnDef{{Name: sources.Done, Type: catalog.Boolean.Type()}}
	for _, r := range rows {
		mode, parameter, typeName, fullType := r[3], r[4], r[5], r[6]
		switch {
		case typeName == "":
		case parameter == "":
			table.Columns[0] = computedColumn(name.Name, typeName, fullType)
		case mode != "IN" && mode != "":
			return errors.New("it has OUT parameters")
		default:
			table.Inputs = append(table.Inputs, catalog.Input{Name: parameter, Type: computedColumn(parameter, typeName, fullType).Type})
		}
	}
	c.schema.Tables = append(c.schema.Tables, table)
	return nil
}

// computedColumn describes a value that no table stores. Its text has no collation that qis can know, and so goes by code point.
func computedColumn(name, typeName, fullType string) catalog.ColumnDef {
	kind, method := mapType(typeName, fullType)
	if kind == catalog.String && method != readGeometry {
		method = readAsText
	}
	return catalog.ColumnDef{Name: name, Type: kind.Type(), Native: fullType, Reading: reading{method: method}.String(), Lossy: method == readChecked}
}

// Called implements sqlgen.Calling.
func (d dialect) Called(def *catalog.TableDef, args map[string]string) string {
	if def.Routine.Kind == catalog.NativeQuery {
		return nativeSubquery(def.Routine.Reading, args)
	}
	call := sqlgen.Function(d.Table(def), query.Map(def.Inputs, func(input catalog.Input) string { return args[input.Name] })...)
	if def.Routine.Reading == isProcedure {
		return call
	}
	return "(SELECT " + call + " AS " + quote(def.Name.Name) + ")"
}

// call runs a routine that is a mutation.
func (t transaction) call(ctx context.Context, write *query.Write, into *sources.Written) error {
	if write.Table.Def.Routine.Reading != isProcedure {
		// A function runs only if its result is read.
		result := write.Table.Columns[0].Ref
		count, err := t.read(ctx, write, nil, append(slices.Clip(write.Returning), result), func(int) {}, keeper(write, into))
		into.Count = count
		return err
	}
	sql, err := sqlgen.GenerateCall(t.dialect, write.Table)
	if err != nil {
		return err
	}
	text, err := sqlgen.NewTemplate(sql).Append(nil, nil, spell)
	if err != nil {
		return sources.Refuse(sources.ValueRefused, "%v", err)
	}
	if _, err := t.ExecContext(ctx, "SAVEPOINT qis", nil); err != nil {
		return err
	}
	_, err = t.ExecContext(ctx, string(text), nil)
	if err == nil {
		return into.KeepDone(write)
	}
	// The savepoint outlasts the failure only if the transaction has.
	if _, ended := t.ExecContext(ctx, "ROLLBACK TO qis", nil); ended != nil {
		return sources.Refuse(sources.PartlyCommitted, "%w", err)
	}
	return err
}

// refuseSharedProcedure keeps other writes from a transaction that a procedure may commit, after which none could be checked or undone.
func refuseSharedProcedure(writes []*query.Write) error {
	i := slices.IndexFunc(writes, func(write *query.Write) bool { return write.Table.Def.Routine.Reading == isProcedure })
	if i < 0 || len(writes) == 1 {
		return nil
	}
	return &sources.WriteError{Reason: sources.NotAlone, Index: i, Err: errors.New("a procedure may commit")}
}
