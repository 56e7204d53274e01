package differential

import (
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
)

// edgeCases are where a second implementation most easily goes wrong. One a line; each is compared as text, or as a failure.
const edgeCases = `
interval '1 year 14 months 3 days 25:61:00'
interval '1 year 2 mons -3 days +04:05:06.5'
interval '1.5 months' * 1.5
interval '1 mon' / 7
- interval '1 day 2 hours ago'
interval 'P1Y2M3DT4H5M6S'
interval '90 minutes' + interval '-2 weeks'
interval '1 month' = interval '30 days'
interval '1 day' < interval '23 hours'
interval '0'
interval '-1.5'
interval '14 months 25:59:01'
interval '1 day' / 0
interval 'soon'
to_char(timestamp '2024-01-31 10:00' + interval '1 month', 'YYYY-MM-DD HH24:MI')
to_char(timestamp '2024-02-29' - interval '1 year 1 day', 'YYYY-MM-DD')
to_char(date '2024-03-31' - interval '1 month', 'FMDD FMMonth, Day')
timestamp '2024-03-01' - timestamp '2023-02-01 00:00:01'
timestamp '2020-01-01' - timestamp '2020-01-03 12:00'
extract(epoch FROM interval '1 year 1 day 1.5 seconds')::float8
extract(epoch FROM timestamptz '2024-01-01 00:00:00.25Z')::float8
extract(week FROM date '2021-01-03')
extract(isoyear FROM date '2024-12-30')
extract(isodow FROM date '2024-03-10')
to_char(date_trunc('week', timestamp '2024-01-07 23:59'), 'YYYY-MM-DD')
to_char(date_trunc('quarter', timestamp '2024-12-31'), 'YYYY-MM-DD')
to_char(date_trunc('day', timestamptz '2018-11-04 12:00Z', 'America/Sao_Paulo'), 'YYYY-MM-DD HH24:MI')
to_char(date_trunc('hour', timestamptz '2024-11-03 06:30Z', 'America/New_York'), 'HH24:MI')
to_char(date_trunc('hour', timestamptz '2024-11-03 06:10Z', 'Asia/Kolkata'), 'HH24:MI')
to_char(timestamp '2024-03-10 00:05:09.0123', 'HH12:MI:SS.MS US AM am D DDD WW W Q YY')
to_char(timestamp '2024-09-01 12:00', 'MONTH|month|Mon|DY|dy|"of" HH PM')
to_char(date '0099-01-01', 'YYYY FMYYYY IYYY IW ID')
to_char(1234.5, '9,999.00')
to_char(-0.5, '990.99')
to_char(0.5, '99.99')
to_char(0, '999')
to_char(12345, '999')
to_char(-12.345, 'FM999.99')
to_char(12, 'FM999.99')
to_char(7, '000')
to_char(99.995, '99.99')
'Straße' ~* 'STRA.E'
'a.b' ~ '^a\.b$'
'a' || chr_newline || 'b' ~ '^a.b$'
'a' || chr_newline ~ 'a$'
'é1' ~ '^\w\d$'
'a]' ~ '[]a]{2}'
'a-' ~ '^[[:alpha:]-]+$'
'abc' ~ ''
'a,b' ~ '^x$|^y$|^z$|(^|,)b(,|$)'
'abc' ~ '(b'
'abc' ~ 'b{3,2}'
'abc' ~ '*a'
regexp_replace('banana', 'a(n)?', '[\1]', 'g')
regexp_replace('banana', 'A', '$1\\', 'i')
regexp_replace('abc', '', '-', 'g')
regexp_replace('abc', 'x*', '-')
regexp_replace('abcd', 'a|ab|abc', '-')
'<a><b>' ~ '^<.*?>$'
array_to_string(regexp_match('foo42', '([a-z]+)(\d+)(x)?'), '/')
regexp_match('foo', '\d') IS NULL
'{"a": [1, {"b": 2.0}]}'::jsonb @> '{"a": [{"b": 2}]}'
'[1, [2]]'::jsonb @> '[2]'
'["a"]'::jsonb @> '"a"'
'{"a": ["x"]}'::jsonb @> '{"a": "x"}'
'{"a": 1, "a": 2}'::jsonb ->> 'a'
'[1, 2]'::jsonb ->> -1
'[1, 2]'::jsonb ->> 5
'[1, 2]'::jsonb ->> '0'
'[1, 2]'::jsonb #>> '{-2}'
'{"a": null}'::jsonb ->> 'a'
jsonb_typeof('{"a": null}'::jsonb -> 'a')
'{"a": "\u00e9\n"}'::jsonb ->> 'a'
'{"a": {"bb": 1, "c": [1.50, 1e2]}}'::jsonb ->> 'a'
'5'::jsonb ->> 0
'"a"'::jsonb ? 'a'
'{"a": 1}'::jsonb ?& '{}'::text[]
('{"a": 1}'::jsonb || '[2]') #>> '{}'
('1'::jsonb || '2') #>> '{}'
('["a", "b", "a"]'::jsonb - 'a') #>> '{}'
('[1, 2]'::jsonb - 7) #>> '{}'
('{"a": 1}'::jsonb - 0) #>> '{}'
('3'::jsonb - 'a') #>> '{}'
('{"a": [1, 2]}'::jsonb #- '{a,-1}') #>> '{}'
('{"a": [1, 2]}'::jsonb #- '{a,x}') #>> '{}'
jsonb_array_length('{}')
'{"a": 1.0, "b": 2}'::jsonb = '{"b": 2, "a": 1}'
1 = ANY (ARRAY[2, NULL])
1 = ANY (ARRAY[1, NULL])
NULL::int = ANY ('{}'::int[])
1 <> ALL (ARRAY[2, NULL])
ARRAY[1, NULL] @> ARRAY[NULL::int]
ARRAY[1, NULL] && ARRAY[NULL::int]
ARRAY[1.0, 2] <@ ARRAY[2.00, 1, 3]
(ARRAY['a'])[0]
array_to_string(ARRAY['a', NULL, ''], ',')
(SELECT n FROM numbers WHERE n > 100)
(SELECT n FROM numbers)
(SELECT string_agg(w, NULL ORDER BY n DESC NULLS LAST, w) FROM numbers)
(SELECT cardinality(array_agg(w)) FROM numbers WHERE false)
(SELECT round(stddev(n)::numeric, 9) FROM numbers)
(SELECT stddev(n) FROM numbers WHERE n = 9)
3 > ANY (SELECT n FROM numbers)
3 > ALL (SELECT n FROM numbers WHERE n < 3 OR n IS NULL)
(SELECT string_agg(x::text, ' ' ORDER BY id) FROM (SELECT id, row_number() OVER (ORDER BY n DESC, id) AS x FROM numbers) q)
(SELECT string_agg(x::text, ' ' ORDER BY id) FROM (SELECT id, ntile(3) OVER (ORDER BY id) AS x FROM numbers) q)
(SELECT string_agg(x::text, ' ' ORDER BY id) FROM (SELECT id, percent_rank() OVER (ORDER BY n) + cume_dist() OVER (ORDER BY n) AS x FROM numbers) q)
(SELECT string_agg(coalesce(x, 'null'), ' ' ORDER BY id) FROM (SELECT id, lag(w, 2, 'none') OVER (ORDER BY id) AS x FROM numbers) q)
(SELECT string_agg(coalesce(x, 0)::text, ' ' ORDER BY id) FROM (SELECT id, lead(n) OVER (PARTITION BY id % 2 ORDER BY id) AS x FROM numbers) q)
(SELECT string_agg(coalesce(x, 0)::text, ' ' ORDER BY id) FROM (SELECT id, sum(n) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) AS x FROM numbers) q)
(SELECT string_agg(coalesce(x, 0)::text, ' ' ORDER BY id) FROM (SELECT id, min(n) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS x FROM numbers) q)
(SELECT string_agg(coalesce(x, 0)::float8::text, ' ' ORDER BY id) FROM (SELECT id, avg(n * 0.5) OVER w + count(n) OVER w AS x FROM numbers WINDOW w AS (ORDER BY id ROWS 1 PRECEDING)) q)
(SELECT string_agg(coalesce(x, 0)::text, ' ' ORDER BY id) FROM (SELECT id, sum(n) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) AS x FROM numbers) q)
(SELECT string_agg(x::text, ' ' ORDER BY id) FROM (SELECT id, count(*) FILTER (WHERE n > 1) OVER (ORDER BY n) AS x FROM numbers) q)`

func TestEdgeCasesOfDatesPatternsJSONAndWindowsEqualPostgreSQL(t *testing.T) {
	t.Parallel()
	const numbers = `CREATE TABLE numbers(id int PRIMARY KEY, n int, w varchar(9));
		INSERT INTO numbers VALUES (1, 2, 'a'), (2, NULL, 'b'), (3, 9, NULL), (4, 2, 'c'), (5, 1, '')`
	db := pgtest.New(t)
	db.Exec(t, numbers)
	oracle := oracleAt(t, db.URL)
	gateways := map[string]harness.Client{
		"plain":    harness.Open(t, gateway.Config{Plain: true, Sources: []gateway.Source{harness.PostgresAt(db.URL, "s")}}),
		"postgres": harness.Serve(t, harness.PostgresAt(db.URL, "s")),
		"mysql":    harness.Serve(t, harness.NewMySQL(t, numbers).Connect("s")),
		"sqlite":   harness.Serve(t, harness.NewSQLite(t, numbers).Connect("s")),
	}
	for expression := range strings.SplitSeq(strings.TrimSpace(edgeCases), "\n") {
		text := "SELECT CAST(" + strings.ReplaceAll(expression, "chr_newline", "'\n'") + " AS text) AS value FROM numbers WHERE id = 1"
		answer, err := oracleJSON(t, oracle, rowsAsJSON(text))
		for name, c := range gateways {
			response := c.RunSQL(harness.AsOwner(t), text, nil, gateway.Options{})
			if err == nil {
				agrees(t, name+": "+expression, response, answer, true)
			} else if len(response.Errors) == 0 {
				t.Errorf("%s: %s gives %s, where PostgreSQL says %v", name, expression, response.Data, err)
			}
		}
	}
}
