package cli_test

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestFilesByAddress(t *testing.T) {
	published := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(published, "shop.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE sale(id int); INSERT INTO sale VALUES (7)"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(published, "gene.csv"), []byte("id;size\n1;2\n2;NA\n3;4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(http.FileServer(http.Dir(published)))
	t.Cleanup(site.Close)
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/address",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("SITE", site.URL)
			return nil
		},
	})
}
