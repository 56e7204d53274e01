package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

// largeSet is the size above which a statement is planned for its own sets. A prepared plan would
// search the set from its start for each row.
const largeSet = 256

type statement struct {
	connector *Connector
	sql       *sqlgen.Statement
	guard     *guard
	// calls is set where it runs code that qis cannot see inside, and so must be kept from writing.
	calls bool
	// labelCheck, unless it is empty, follows each run.
	labelCheck string
	// outdated is set for a tree whose tables a later capture has found changed.
	outdated     error
	name         func() string
	withTripwire func() (*sqlgen.Statement, error)
	// forLargeSets is the statement in the form that hashes its sets.
	forLargeSets func() (*sqlgen.Statement, error)
	// asBytes is the statement in the form that takes any character. It is nil for a database in UTF-8.
	asBytes func() (*sqlgen.Statement, error)
	natives map[string]nativeType
	pace    pace

	// These are what it was compiled from, for a bundle.
	tree        query.Node
	columns     []query.Ref
	fingerprint string
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	columns = slices.Clone(columns)
	generate := func(d dialect, truths ...string) (*sqlgen.Statement, error) {
		return sqlgen.Generate(d, tree, columns, truths...)
	}
	s, err := c.newStatement(generate, query.Scans(tree), fingerprint)
	if err != nil {
		return nil, err
	}
	s.tree = tree
	s.columns = columns
	s.fingerprint = fingerprint
	return s, nil
}

// newStatement makes a statement that reads some scans, from the function that writes it in each form.
func (c *Connector) newStatement(
	generate func(d dialect, truths ...string) (*sqlgen.Statement, error), scans []*query.Scan, fingerprint string,
) (*statement, error) {
	d := c.dialect.Load()
	if d == nil {
		return nil, sources.ErrNotCaptured
	}
	sql, err := generate(*d)
	if err != nil {
		return nil, err
	}
	s := &statement{connector: c, sql: sql, natives: d.natives, labelCheck: labelCheck(storedScans(scans))}
	s.calls = slices.ContainsFunc(scans, runsCode)
	s.guard, s.outdated = c.guardOf(d, fingerprint, scans)
	s.name = sync.OnceValue(func() string { return nameOf(sql, s.guard) })
	s.withTripwire = sync.OnceValues(func() (*sqlgen.Statement, error) { return generate(*d, tripwire) })
	s.forLargeSets = sync.OnceValues(func() (*sqlgen.Statement, error) {
		large := *d
		large.largeSets = true
		return generate(large)
	})
	if !d.utf8 {
		s.asBytes = sync.OnceValues(func() (*sqlgen.Statement, error) {
			universal := *d
			universal.asBytes = true
			return generate(universal)
		})
	}
	return s, nil
}

func runsCode(scan *query.Scan) bool {
	return scan.Def.IsRoutine() || slices.ContainsFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.Routine != catalog.TableName{} })
}

// nameOf covers the expected types and the guard, since they are not checked at each run.
func nameOf(sql *sqlgen.Statement, g *guard) string {
	identity := []byte(sql.Text)
	if g != nil {
		identity = fmt.Appendf(identity, "\x00%s %q %d", g.sql, g.params, g.sum)
	}
	for _, column := range sql.Columns {
		identity = append(append(identity, 0), column.Type.String()...)
	}
	for _, witness := range sql.Witnesses {
		identity = append(append(identity, 0), witness.Type.String()+witness.Reading()...)
	}
	sum := sha256.Sum256(identity)
	return "qis_" + hex.EncodeToString(sum[:16])
}

func (s *statement) Text() string { return s.sql.Text }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	isLarge := func(b sqlgen.Binding) bool { return b.IsSet && len(b.Arg(0, args).Set) > largeSet }
	return s.run(ctx, args, sink, slices.ContainsFunc(s.sql.Bindings, isLarge))
}

// unprepared is a statement that always runs in its form for large sets.
type unprepared struct{ *statement }

func (s unprepared) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	return s.run(ctx, args, sink, true)
}

// checkFields finds a type change that the server had no reason to refuse. A statement that failed has no fields.
func checkFields(sql *sqlgen.Statement, fields []pgconn.FieldDescription) error {
	for i, column := range sql.Columns[:min(len(fields), len(sql.Columns))] {
		if !holds(fields[i].DataTypeOID, column.Type) {
			return sources.Drift.Errorf("%s is no longer a %s", fields[i].Name, column.Type)
		}
	}
	return checkWitnesses(sql, fields)
}
