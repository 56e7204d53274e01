package postgres

import (
	"strconv"
	"sync"

	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

// maxBundledKeys bounds the keys that a prepared plan may search from the start for each row, as largeSet does.
const maxBundledKeys = 512

var _ sources.Bundler = (*Connector)(nil)

// SetOf implements sqlgen.Bundling.
func (d dialect) SetOf(values string) string {
	if !d.largeSets {
		values += " LIMIT " + strconv.Itoa(maxBundledKeys)
	}
	return "ARRAY(" + values + ")"
}

// Bundle implements sources.Bundler. One statement has one snapshot, takes its locks before that, and runs each part once.
func (c *Connector) Bundle(parts []sources.Part) (*sources.Bundle, error) {
	var trees []sqlgen.Part
	var scans []*query.Scan
	var first *statement
	for _, part := range parts {
		read, own := part.Statement.(*statement)
		if !own {
			return nil, sources.ErrDeclined
		}
		first = read
		trees = append(trees, sqlgen.Part{Tree: read.tree, Columns: read.columns, Links: part.Links})
		scans = append(scans, query.Scans(read.tree)...)
	}
	var places [][]int
	var noted sync.Once
	generate := func(d dialect, truths ...string) (*sqlgen.Statement, error) {
		sql, found, err := sqlgen.GenerateBundle(d, trees, truths...)
		noted.Do(func() { places = found })
		return sql, err
	}
	few, err := c.newStatement(generate, scans, first.fingerprint)
	if err != nil {
		return nil, err
	}
	few.asBytes = nil // the parts then run apart
	return &sources.Bundle{Few: few, Many: unprepared{few}, MaxKeys: maxBundledKeys, Places: places}, nil
}
