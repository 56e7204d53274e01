package files

import (
	"context"
	"slices"
	"sync/atomic"

	"qis/query"
	"qis/sources"
)

// statement runs a tree on whichever copy holds the version that it was compiled for.
type statement struct {
	connector   *Connector
	tree        query.Node
	columns     []query.Ref
	fingerprint string
	compiled    atomic.Pointer[compiledStatement]
}

type compiledStatement struct {
	sources.Statement
	on *loadedCopy
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	current, _, err := c.use()
	if err != nil {
		return nil, err
	}
	defer current.users.Done()
	s := &statement{connector: c, tree: tree, columns: columns, fingerprint: fingerprint}
	if _, err := s.compileOn(current); err != nil {
		return nil, err
	}
	return s, nil
}

// use returns the copy being served, which stays open until the caller calls users.Done.
func (c *Connector) use() (current *loadedCopy, fingerprint string, err error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	switch {
	case c.closed:
		return nil, "", errClosed
	case c.current == nil:
		return nil, "", sources.Unavailable.Errorf("the data has not been loaded")
	}
	c.current.users.Add(1)
	return c.current, c.fingerprint, nil
}

func (s *statement) compileOn(current *loadedCopy) (sources.Statement, error) {
	if compiled := s.compiled.Load(); compiled != nil && compiled.on == current {
		return compiled.Statement, nil
	}
	inner, err := current.engine.Compile(current.manifest.withStoredNames(s.tree), s.columns, "")
	if err != nil {
		return nil, err
	}
	s.compiled.Store(&compiledStatement{inner, current})
	return inner, nil
}

func (s *statement) Text() string { return s.compiled.Load().Text() }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	current, fingerprint, err := s.connector.use()
	if err != nil {
		return err
	}
	defer current.users.Done()
	if fingerprint != s.fingerprint {
		return sources.Drift.Errorf("another version of the data has been loaded")
	}
	inner, err := s.compileOn(current)
	if err != nil {
		return sources.Drift.Wrap(err)
	}
	return inner.Run(ctx, args, sink)
}

// withStoredNames gives the scans of a tree the names that SQLite knows their tables and columns by.
func (m manifest) withStoredNames(n query.Node) query.Node {
	scan, ok := n.(*query.Scan)
	if !ok {
		return query.Rebuild(n, m.withStoredNames, m.withStoredNamesIn)
	}
	table := m.table(scan.Def.Name.Name)
	if table == nil {
		return scan
	}
	renamed, def := *scan, *scan.Def
	def.Name.Name, def.Key = table.Stored, table.storedNames(def.Key)
	renamed.Def, renamed.Columns = &def, slices.Clone(scan.Columns)
	for i, c := range renamed.Columns {
		if stored := table.column(c.Def.Name); stored != nil && stored.Stored != c.Def.Name {
			columnDef := *c.Def
			columnDef.Name = stored.Stored
			renamed.Columns[i].Def = &columnDef
		}
	}
	return &renamed
}

func (m manifest) withStoredNamesIn(e query.Expr) query.Expr {
	switch e := e.(type) {
	case *query.Call:
		return e.MapArgs(m.withStoredNamesIn)
	case *query.Exists:
		return &query.Exists{Query: m.withStoredNames(e.Query)}
	}
	return e
}
