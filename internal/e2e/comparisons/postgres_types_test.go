package comparisons

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
)

// postgresSamples go by the names in pg_type. One that a server does not have is passed over.
var postgresSamples = []sample{
	quoted("bool", "t|f"), quoted("int2", "10|9|-1"), quoted("int4", "10|9|-1"), quoted("int8", "10|9|9007199254740993"),
	quoted("numeric", "10|9.0|9.00|-0.5"), quoted("float4", "10|9.1|-0.1"), quoted("float8", "10|9.1|1e300"),
	words("text"), words("varchar"), quoted("bpchar(4)", "b|ab|B|a b"), quoted("name", "b|Ann|ann"), quoted(`"char"`, "b|A|a"),
	quoted("bytea", `\x10|\x09ff|\x`), quoted("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|00000000-0000-0000-0000-000000000001"),
	quoted("date", "2024-02-29|1999-12-31"), quoted("time", "10:00|09:00:00.5"), quoted("timetz", "10:00+05|09:00+00|05:00+00"),
	quoted("timestamp", "2024-01-01 10:00|1999-01-01 09:00:00.25"), quoted("timestamptz", "2024-01-01 10:00+05|2024-01-01 09:00+00"),
	quoted("interval", "10 days|9 days|100 days|1 mon|30 days|24:00:00|1 day|-1 year"), quoted("money", "10|9.50|-3|1000"),
	quoted("inet", "10.1.1.1|9.1.1.1|10.1.1.0/24|::1"), quoted("cidr", "10.0.0.0/8|9.1.1.1/32|10.0.0.0/16"),
	quoted("macaddr", "08:00:2b:01:02:03|00:00:00:00:00:0A"), quoted("macaddr8", "08:00:2b:01:02:03:04:05|00:00:00:00:00:00:00:0A"),
	quoted("bit(3)", "101|010"), quoted("varbit", "101|01|1"),
	quoted("json", `{"a": 1}|[1]|"x"`), quoted("jsonb", `{"a": 1.0}|{"a": 1}|[1]`), quoted("jsonpath", "$.b|$.a[1]"), quoted("xml", "<b/>|<a>1</a>"),
	quoted("point", "(10,1)|(9,1)"), quoted("line", "{1,2,3}|{2,4,6}|{1,0,0}"), quoted("lseg", "[(0,0),(1,1)]|[(0,0),(2,2)]"),
	quoted("box", "(2,2),(0,0)|(4,1),(0,0)|(1,1),(0,0)"), quoted("path", "[(0,0),(1,1)]|[(0,0),(1,1),(2,0)]"),
	quoted("polygon", "((0,0),(1,1),(1,0))|((0,0),(2,2),(1,0))"), quoted("circle", "<(0,0),1>|<(1,1),1>|<(0,0),2>"),
	quoted("tsvector", "cat fat|a:1 b:2|zoo"), quoted("tsquery", "fat & cat|a|zoo & !a"),
	quoted("int4range", "[10,20)|[9,10]|empty|(,5)"), quoted("int8range", "[10,20)|[9,10]"), quoted("numrange", "[10,20)|[9.0,10]|[9.00,10]"),
	quoted("daterange", "[2024-01-01,)|empty|(,2024-01-01)"), quoted("tsrange", "[2024-01-01,)|(,2024-01-01)"),
	quoted("tstzrange", "[2024-01-01 00:00+05,)|(,2024-01-01)"),
	quoted("int4multirange", "{[10,20)}|{[9,10),[30,40)}|{}"), quoted("int8multirange", "{[10,20)}|{[9,10)}"),
	quoted("nummultirange", "{[10,20)}|{[9.0,10)}|{[9.00,10)}"), quoted("datemultirange", "{[2024-01-01,)}|{}"),
	quoted("tsmultirange", "{[2024-01-01,)}|{}"), quoted("tstzmultirange", "{[2024-01-01,)}|{}"),
	quoted("oid", "10|9"), quoted("tid", "(10,1)|(9,1)"), quoted("xid", "10|9"), quoted("xid8", "10|9"), quoted("cid", "10|9"),
	quoted("pg_lsn", "10/0|9/0"), quoted("txid_snapshot", "10:20:|9:20:"), quoted("pg_snapshot", "10:20:|9:20:"),
	quoted("aclitem", "postgres=r/postgres|=w/postgres"), quoted("refcursor", "b|a"),
	quoted("oidvector", "10 1|9 2"), quoted("int2vector", "10 1|9 2").refusing("order"),
	quoted("regclass", "pg_type|pg_class"), quoted("regtype", "text|integer|boolean"), quoted("regproc", "now|pi"),
	quoted("regprocedure", "now()|pi()"), quoted("regoper", "*<>|0"), quoted("regoperator", "+(integer,integer)|-(integer,integer)"),
	quoted("regconfig", "simple|english"), quoted("regdictionary", "simple|english_stem"), quoted("regnamespace", "public|pg_catalog"),
	quoted("regrole", "postgres|pg_monitor"), quoted("regcollation", `"POSIX"|"C"`),

	quoted("citext", "b|Ann|ann|Zoe"), quoted("hstore", "b=>1|a=>10, b=>2|a=>9"), quoted("ltree", "a.b|a|a_b.c|B"),
	quoted("lquery", "a.*|*.b"), quoted("ltxtquery", "a & b|c"), quoted("vector", "[10,1]|[9,1]|[-1,2]"),
	quoted("halfvec", "[10,1]|[9,1]"), quoted("sparsevec", "{1:10}/2|{1:9}/2"),

	quoted("severity", "severe|fatal|mild|moderate"), quoted("pair", `(10,b)|(9,a)|(9.0,a)|(,z)`), quoted("place", `("(1,2)")|("(0,0)")`),
	quoted("floatrange", "[10,20)|[9.5,10)"), quoted("floatmultirange", "{[10,20)}|{[9.5,10)}"),
	quoted("graded", "severe|fatal|mild"), quoted("span", "10 days|9 days"), quoted("address", "b|Ann|ann"), words("label"),
	quoted("int4[]", "{10,1}|{9}|{}"), quoted("text[]", `{b,"a b"}|{B,NULL}`), quoted("severity[]", "{severe,mild}|{fatal}"),
	quoted("interval[]", `{"1 day"}|{24:00:00}|{"9 days",NULL}`), quoted("inet[]", "{10.1.1.1}|{10.1.1.0/24,::1}"), quoted("citext[]", "{Ann}|{ann}|{b}"),
	quoted("point[]", `{"(1,2)"}|{"(0,0)","(1,1)"}`), quoted("pair[]", `{"(9,a)"}|{"(9.0,a)"}|{"(10,b)"}`),
	words(`text COLLATE "C"`), words(`text COLLATE "und-x-icu"`), words(`varchar(9) COLLATE "sv-x-icu"`), words("text COLLATE caseless"),
}

// withoutInput lists the types of which only the server itself can make a value.
var withoutInput = strings.Fields(`pg_node_tree pg_ndistinct pg_dependencies pg_mcv_list pg_brin_bloom_summary pg_brin_minmax_multi_summary
	gtsvector ghstore ltree_gist`)

func postgresTypes(t *testing.T) (url string, tables []truth) {
	server := pgtest.New(t)
	db := must(sql.Open("pgx", server.URL+"&TimeZone=UTC&default_query_exec_mode=simple_protocol"))
	t.Cleanup(func() { db.Close() })
	server.Exec(t, `CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree;
		CREATE TYPE severity AS ENUM ('mild', 'moderate', 'severe', 'fatal');
		CREATE TYPE pair AS (n numeric, word text); CREATE TYPE place AS (at point);
		CREATE TYPE floatrange AS RANGE (subtype = float8);
		CREATE DOMAIN graded AS severity; CREATE DOMAIN span AS interval CHECK (VALUE > '0');
		CREATE DOMAIN address AS citext; CREATE DOMAIN label AS text`)
	// Not every build has these.
	_, _ = db.Exec(`CREATE EXTENSION vector`)
	_, _ = db.Exec(`CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false)`)

	listed := harness.TextRows(db, `SELECT typname FROM pg_type t
		WHERE typtype <> 'p' AND typrelid = 0 AND typnamespace <> 'information_schema'::regnamespace
			AND NOT EXISTS (SELECT FROM pg_type element WHERE element.typarray = t.oid)`)[1:]
	sampled := slices.Clone(withoutInput)
	for i, s := range postgresSamples {
		printed := "format('%s', v)"
		if strings.HasPrefix(s.sqlType, "bpchar") {
			printed = "v::text"
		}
		// Without libxml, a server has the type and refuses its values.
		if _, err := db.Exec("SELECT " + s.values[0] + "::" + s.sqlType); err != nil && s.sqlType == "xml" {
			sampled = append(sampled, s.sqlType)
		} else if known, found := learn(t, db, s, fmt.Sprint("t", i), printed); found {
			name, _, _ := strings.Cut(strings.Trim(s.sqlType, `"`), "(")
			sampled = append(sampled, name)
			tables = append(tables, known)
		}
	}
	for _, name := range listed {
		if !slices.Contains(sampled, name[0]) {
			t.Errorf("the server has the type %s, which has no sample", name[0])
		}
	}
	return server.URL, tables
}

func TestEveryTypeOfPostgres(t *testing.T) {
	t.Parallel()
	url, tables := postgresTypes(t)
	checkTypes(t, func() gateway.Source { return harness.PostgresAt(url, "s") }, tables)
}

func TestTypesThroughASourceServer(t *testing.T) {
	t.Parallel()
	url, tables := postgresTypes(t)
	tables = slices.DeleteFunc(tables, func(known truth) bool {
		return !slices.Contains([]string{"interval", "inet", "citext", "severity", "box", "point", "pair", `text COLLATE "und-x-icu"`}, known.sqlType)
	})
	checkTypes(t, func() gateway.Source {
		lab := harness.Writable(harness.PostgresAt(url, "lab"))
		return harness.NewSite(t, gateway.Config{Sources: []gateway.Source{lab}}).AsSource("s", "admin")
	}, tables)
}
