package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// The server compares and converts whatever it is given, so a changed table fails no statement. A guard goes before each,
// in its transaction and its round trip. It locks the tables' definitions and compares them with those that were captured.
type guard struct {
	connector   *Connector
	dialect     *dialect
	fingerprint string
	// text is its statements, and checks has a reader for each. impatient is the same, for a read that must not wait for a lock.
	text, impatient string
	probes          []probe
	checks          []func(result) error
}

func (c *Connector) guardOf(d *dialect, fingerprint string, scans []*query.Scan) *guard {
	g := &guard{connector: c, dialect: d, fingerprint: fingerprint}
	history := c.captured.Load().history
	g.probes = probesOf(scans)
	for _, p := range g.probes {
		captured, found := history.At(fingerprint, p.table.Name)
		if !found {
			// Either a later capture has lost the table, or its privilege is lost, which the probe then says.
			g.addProbe(p, func(result) error { return g.changed(p.table.Name) })
			continue
		}
		g.addProbe(p, p.check)
		g.addDefinition(p.table, captured)
	}
	for _, scan := range scans {
		name := scan.FormerName
		if name == nil || name.Schema != "" && !slices.Contains(c.schemas[1:], name.Schema) {
			continue
		}
		if _, taken := history.At(fingerprint, *name); !taken {
			g.addListed(*name, func(string, string) bool { return false })
		}
	}
	return g
}

func (g *guard) add(sql string, check func(result) error) {
	g.text += sql
	g.impatient += sql
	g.checks = append(g.checks, check)
}

func (g *guard) addProbe(p probe, check func(result) error) {
	g.text += p.sql(g.dialect)
	g.impatient += g.dialect.impatiently(p.sql(g.dialect))
	g.checks = append(g.checks, check)
}

// impatiently makes a SELECT wait for a table's lock as briefly as the server allows.
func (d dialect) impatiently(sql string) string {
	if d.mariaDB {
		return "SET STATEMENT lock_wait_timeout = 0 FOR " + sql
	}
	return "SELECT /*+ SET_VAR(lock_wait_timeout = 1) */" + strings.TrimPrefix(sql, "SELECT")
}

func (g *guard) addDefinition(table *catalog.TableDef, captured definition) {
	if captured.show == "" {
		return
	}
	g.add(captured.show+g.dialect.Table(table)+";", func(r result) error {
		text, err := readDescription(r)
		if err == nil && maphash.Bytes(descriptionSeed, text) != captured.hash {
			return g.changed(table.Name)
		}
		return err
	})
	if !table.View {
		g.addListed(table.Name, func(created, server string) bool { return created == captured.created || server != captured.server })
	}
}

// addListed fails if the server lists a table of the name that is not as expected.
func (g *guard) addListed(name catalog.TableName, expected func(created, server string) bool) {
	const listed = `SELECT table_name, create_time, ` + serverName + ` FROM information_schema.tables
		WHERE table_schema = %s AND table_name = %s AND ` + servedTypes + ";"
	schema := cmp.Or(name.Schema, g.dialect.firstSchema)
	g.add(fmt.Sprintf(listed, appendText(nil, scalar.Text(schema)), appendText(nil, scalar.Text(name.Name))), func(r result) error {
		differs := false
		err := eachRow(func(row []string) { differs = differs || row[0] == name.Name && !expected(row[1], row[2]) })(r)
		if err == nil && differs {
			return g.changed(name)
		}
		return err
	})
}

// explain takes a refusal of SHOW for drift: privileges on columns may have replaced one on their table, which a capture allows for.
func (g *guard) explain(err error) error {
	if numberOf(err) == errTableDenied && strings.Contains(err.Error(), "SHOW ") {
		g.refute()
		return sources.Drift.Wrap(errors.New(err.Error())) // with its number, a write would count as not permitted
	}
	return err
}

func (g *guard) changed(name catalog.TableName) error {
	g.refute()
	return sources.Drift.Errorf("%s has changed since it was captured", name)
}

func (g *guard) refute() {
	if latest := g.connector.captured.Load(); latest.fingerprint == g.fingerprint {
		latest.refuted.Store(true)
	}
}
