package connectors

import (
	"path/filepath"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const (
	ambiguous = "DATA_AMBIGUOUS"
	counts    = "gene,count,lab\nA,9,x\nB,100,x\nC,<5,y\n"
)

func fileOf(t *testing.T, content string) (gateway.Source, string) {
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), content)
	return harness.FileSource("s", path), path
}

func TestOnlyAnAnswerThatDependsOnAQuestionTellsOfIt(t *testing.T) {
	source, _ := fileOf(t, counts)
	c := harness.Open(t, harness.Governed(t, `
views: {v: {sql: "SELECT gene, count AS n FROM s.t"}}
queries: {top: {sql: "SELECT max(count) AS most FROM s.t"}}
roles: {partner: {tables: {s.t: {rows: "lab = 'x'"}}}}`, source))
	c.Expect(`{ s_t(where: {count: {_eq: "9"}}) { count } }`, `{"s_t":[{"count":"9"}]}`)
	c.Expect(`{ s_t(order_by: {count: asc}, limit: 1) { gene } }`, `{"s_t":[{"gene":"B"}]}`, ambiguous)
	c.Expect(`{ top { most } }`, `{"top":[{"most":"<5"}]}`, ambiguous)
	c.Expect(`{ v(where: {n: {_lt: "2"}}) { gene } }`, `{"v":[{"gene":"B"}]}`, ambiguous)
	c.Expect(`{ qis { queries { status } } }`, `{"qis":{"queries":[{"status":"OK"}]}}`)

	const ranged = `{ s_t(where: {count: {_lt: "2"}}) { gene } }`
	told := c.Expect(ranged, `{"s_t":[{"gene":"B"}]}`, ambiguous).Notices[0]
	if told.Element != "t.count" || !strings.Contains(told.Message, `line 4 has "<5"`) || !strings.Contains(told.Message, "nulls") {
		t.Errorf("the notice is %+v", told)
	}
	harness.NeverSays(t, c.As("partner").Expect(ranged, `{"s_t":[{"gene":"B"}]}`, ambiguous).Notices[0].Message, "<5")
	for typeName, field := range map[string]string{"s_t": "count", "v": "n"} {
		if description := c.LoadedSchema().Types[typeName].Fields.ForName(field).Description; !strings.Contains(description, "Open question") {
			t.Errorf("%s.%s is described as %q", typeName, field, description)
		}
	}
	c.As("curator").Refused(`mutation { qisAnswerQuestion(source: "s", element: "t.count", choice: "numbers") { name } }`, "FORBIDDEN", "row rule")
}

func TestAnAnswerEndsAQuestionUntilItIsUndone(t *testing.T) {
	source, path := fileOf(t, "n,v\na,1\nb,2\nTotal,3\n")
	catalogs := harness.LastingStore(t)
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{source}, Store: catalogs})
	const count, listed = `{ s_t_aggregate { aggregate { count } } }`, `{ qis { questions { source element choices } } }`
	rows := func(n string) string { return `{"s_t_aggregate":{"aggregate":{"count":` + n + `}}}` }
	c.Expect(count, rows("2"), ambiguous)
	c.Expect(listed, `{"qis":{"questions":[{"source":"s","element":"t","choices":["total","row"]}]}}`)
	c.Expect(`mutation { qisAnswerQuestion(source: "s", element: "t", choice: "maybe") { name } }`, `{"qisAnswerQuestion":null}`, "BAD_USER_INPUT")
	c.Settle("qisAnswerQuestion", `element: "t", choice: "row"`)
	c.Expect(count, rows("3"))
	c.Expect(listed, `{"qis":{"questions":[]}}`)

	harness.WriteFile(t, path, "n,v\na,1\nb,2\nc,1\nTotal,4\n")
	restarted := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.FileSource("s", path)}, Store: catalogs})
	restarted.Expect(count, rows("4"))
	restarted.Settle("qisUndoDecision", `element: "t"`)
	restarted.Expect(count, rows("3"), ambiguous)
}

func TestAnAnswerThatChangesATypeGivesANewField(t *testing.T) {
	source, _ := fileOf(t, counts)
	c := harness.Sampled(t, gateway.Config{Sources: []gateway.Source{source}})
	c.Settle("qisAnswerQuestion", `element: "t.count", choice: "numbers"`)
	c.Expect(`{ s_t(where: {count_v2: {_gt: 50}}) { gene count count_v2 } }`, `{"s_t":[{"gene":"B","count":"100","count_v2":100}]}`)
}

func TestAQuestionCrossesASourceServer(t *testing.T) {
	source, _ := fileOf(t, counts)
	site := harness.NewSite(t, gateway.Config{Sources: []gateway.Source{source}})
	c := harness.Serve(t, site.AsSource("s", "admin"))
	c.Expect(`{ s_t(limit: 1) { count } }`, `{"s_t":[{"count":"9"}]}`)
	if told := c.Expect(`{ s_t(where: {count: {_lt: "2"}}) { gene } }`, `{"s_t":[{"gene":"B"}]}`, ambiguous).Notices; len(told) != 1 {
		t.Errorf("the notices are %v", told)
	}
	c.Expect(`{ qis { questions { element choices } } }`, `{"qis":{"questions":[{"element":"t.count","choices":[]}]}}`)
}

func TestTheFirstValuesOfAColumnGiveItsTypeInPlace(t *testing.T) {
	source, path := fileOf(t, "id,hb,crp\n1,,NA\n2,,NA\n")
	c := harness.Sampled(t, gateway.Config{Sources: []gateway.Source{source}})
	harness.WriteFile(t, path, "id,hb,crp\n1,9.5,3\n2,14.1,NA\n")
	c.Recapture()
	c.Expect(`{ s_t(where: {hb: {_gt: 10}}) { hb crp } }`, `{"s_t":[{"hb":14.1,"crp":null}]}`)
	c.ExpectPending("")
}

func TestADecimalCommaThatRereadsOtherCellsIsAChangeOfMeaning(t *testing.T) {
	source, path := fileOf(t, "id;a;b\n1;1.234;0.5\n")
	c := harness.Sampled(t, gateway.Config{Sources: []gateway.Source{source}})
	harness.WriteFile(t, path, "id;a;b\n1;1.234;7,5\n")
	c.Recapture()
	c.Expect(`{ s_t { a } }`, `{"s_t":[{"a":null}]}`, "MEANING_CHANGED")
}

func TestAFolderSaysWhyAFileGivesNoTable(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"good.csv": "n\n1\n", "bad.csv": "a,b\n1,2\n1,2,3\n", "reads.bam": "BAM"} {
		harness.WriteFile(t, filepath.Join(folder, name), content)
	}
	c := harness.Serve(t, harness.FileSource("s", folder))
	c.As("admin").Refused(`{ s_bad_aggregate { aggregate { count } } }`, "SOURCE_UNAVAILABLE", "bad.csv: line 3")
	c.As("admin").Refused(`{ s_reads { n } }`, "SOURCE_UNAVAILABLE", "reads.bam is passed over")
	if listed := c.As("admin").Succeeds(`{ qis { sources { passedOver } } }`); !strings.Contains(listed, "reads.bam: its extension") {
		t.Error(listed)
	}
}
