package mysqltest

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"qis/internal/testkit/testproc"
)

// Load runs scripts that make a database of the given name. It uses the command-line client, which alone reads DELIMITER.
func Load(t testing.TB, name string, scripts ...string) *DB {
	t.Helper()
	server, err := shared()
	testproc.Check(t, err)
	t.Cleanup(func() { _ = server.execute("", "DROP DATABASE "+name) })
	for _, path := range scripts {
		script, err := os.Open(path)
		testproc.Check(t, err)
		client := exec.Command("mariadb", "--no-defaults", "--host=127.0.0.1", "--port="+strconv.Itoa(server.port), "--user=root",
			"--default-character-set=utf8mb4", "--init-command=SET time_zone = '+00:00'")
		client.Stdin = script
		output, err := client.CombinedOutput()
		_ = script.Close()
		if err != nil {
			t.Fatalf("%s: %v\n%.500s", path, err, output)
		}
	}
	return server.database(name)
}
