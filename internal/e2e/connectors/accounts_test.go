package connectors

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/trinotest"
	"qis/sources/mysql"
	"qis/sources/postgres"
	"qis/sources/trino"
)

const customers = `CREATE TABLE customer(id int, country text, listed boolean); INSERT INTO customer VALUES (1, 'NO', true), (2, 'SE', false);`

// accountRecipe is the code that the manual gives for a kind of source's read-only accounts.
func accountRecipe(kind string) (code string) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../../docs/sources.md"))), "\n## "+kind)
	_, section, _ = strings.Cut(section, "### A read-only account")
	section, _, _ = strings.Cut(section, "\n#")
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(section, -1) {
		code += block[1]
	}
	return code
}

func loggedInAs(user, address string) string {
	u := must(url.Parse(address))
	u.User = url.UserPassword(user, "choose one")
	return u.String()
}

func expectAccounts(t *testing.T, whole, published gateway.Source) {
	t.Helper()
	harness.Serve(t, whole).Expect(`{ s_customer { id } }`, `{"s_customer":[{"id":1},{"id":2}]}`)
	harness.Serve(t, published).Expect(`{ s_customer { id country } }`, `{"s_customer":[{"id":1,"country":"NO"}]}`)
}

func TestTheManualsAccountsOnPostgreSQL(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, customers+strings.ReplaceAll(accountRecipe("PostgreSQL"), "music", must(url.Parse(db.URL)).Path[1:]))
	defer db.Exec(t, "DROP OWNED BY qis, qis_public; DROP ROLE qis, qis_public")
	expectAccounts(t, harness.PostgresAt(loggedInAs("qis", db.URL), "s"),
		gateway.Source{Name: "s", Connector: must(postgres.New(loggedInAs("qis_public", db.URL), []string{"published"}))})
}

func TestTheManualsAccountsOnMySQL(t *testing.T) {
	db := mysqltest.New(t)
	db.Exec(t, customers+strings.ReplaceAll(accountRecipe("MySQL"), "music", db.Name))
	defer db.Exec(t, "DROP DATABASE published; DROP USER qis, qis_public")
	expectAccounts(t, gateway.Source{Name: "s", Connector: must(mysql.New(loggedInAs("qis", db.URL), nil))},
		gateway.Source{Name: "s", Connector: must(mysql.New(loggedInAs("qis_public", strings.Replace(db.URL, db.Name, "published", 1)), nil))})
}

func TestTheManualsAccountOnTrino(t *testing.T) {
	memory := trinotest.New(t, "memory")
	memory.Exec(t, "CREATE TABLE customer AS SELECT 1 AS id, 'x' AS secret", "CREATE SCHEMA published", "CREATE VIEW published.customer AS SELECT id FROM customer")
	memory.SetRules(t, strings.ReplaceAll(accountRecipe("Trino"), "hive", memory.Name))
	c := harness.Serve(t, gateway.Source{Name: "s", Connector: must(trino.New(memory.URL, nil))})
	c.Expect(`{ s_published_customer { id } }`, `{"s_published_customer":[{"id":1}]}`)
	if strings.Contains(must(c.SDL(harness.AsOwner(t), 0)), "s_default_customer") {
		t.Error("the table behind the view is served")
	}
}
