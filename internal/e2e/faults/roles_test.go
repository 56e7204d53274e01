//go:build linux

package faults

import "testing"

func TestHangupReloadsRolesWithTheirLogins(t *testing.T) {
	t.Parallel()
	const (
		source = "sources: {a: {url: gene.csv}}\n"
		genes  = `{ a_gene { symbol } }`
	)
	here := newFolder(t, source+"roles: {first: {tables: {a.gene: {rows: id = 1}}}}\nauth: {anonymous: first}")
	here.write("gene.csv", "id,symbol\n1,TP53\n2,EGFR\n")
	qis := here.serve(t)
	for _, step := range []struct {
		settings string
		taken    bool
		sees     string
	}{
		{source + "roles: {second: {tables: {a.gene: {rows: id = 2}}}}\nauth: {anonymous: first}", false, `[{"symbol":"TP53"}]`},
		{source + "roles: {second: {tables: {a.gene: {rows: idd = 2}}}}\nauth: {anonymous: second}", false, `[{"symbol":"TP53"}]`},
		{source + "roles: {second: {tables: {a.gene: {rows: id = 2}}}}\nauth: {anonymous: second}", true, `[{"symbol":"EGFR"}]`},
		{"sources: {a: {url: gene.csv, export: {gene: {rows: id = 1}}}}\nauth: {anonymous: admin}", true, `[{"symbol":"TP53"}]`},
		{source + "auth: {anonymous: admin}", true, `[{"symbol":"TP53"},{"symbol":"EGFR"}]`},
	} {
		if here.write("qis.yaml", step.settings); qis.reload() != step.taken {
			t.Errorf("taken is not %v for:\n%s", step.taken, step.settings)
		}
		qis.expect(genes, step.sees)
	}
}
