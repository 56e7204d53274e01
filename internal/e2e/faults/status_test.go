//go:build linux

package faults

import (
	"net/http"
	"testing"
)

func TestAWriteThatBreaksAConstraintIsAConflict(t *testing.T) {
	t.Parallel()
	home := newFolder(t, "sources: {s: {url: s.db, writable: true}}\noperations: add.graphql")
	home.sqlite("s.db", "CREATE TABLE t (id INTEGER PRIMARY KEY)")
	home.write("add.graphql", "mutation Add { insert_s_t(objects: [{id: 1}]) { affected_rows } }")
	qis := home.serve(t)
	for _, want := range []int{http.StatusOK, http.StatusConflict} {
		response := must(http.Post(qis.url+"/operations/Add", "application/json", nil))
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("the status is %d, want %d", response.StatusCode, want)
		}
	}
}
