package differential

import (
	"fmt"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/internal/e2e/harness"
)

// Each table also has the JSON column j and the DateTime ts, and in PostgreSQL the list tags. Their values follow from a row's id.
var (
	documents = []string{`{"a": 1, "b": {"c": "x"}}`, `{"a": 2, "l": [1, 2, 3]}`, `[1, "a", {"a": 1}]`, "", `"a"`, `{"b": {"c": "y", "d": null}}`, `{}`}
	// Several lie beside the end of a month, or a change of the clocks, in one zone or another.
	moments   = []string{"2024-03-10 06:30:00", "2024-03-10 07:30:00", "2024-02-29 23:30:00", "2023-12-31 19:00:01", "", "2024-11-03 05:30:00", "2024-11-03 06:30:00"}
	tagLists  = []string{"{a,b}", "{}", "", "{b}", "{a,NULL}", "{c,b,a}", "{a,a}"}
	zones     = []string{"UTC", "America/New_York", "Asia/Kolkata"}
	jsonParts = []string{`{"a": 1}`, `{"b": {"c": "x"}}`, `[1]`, `"a"`, `{}`, `{"l": [3, 1]}`, `{"a": 2, "l": [1, 2, 3, 4]}`}
)

var extraTypes = map[string]string{"pg": "j jsonb, ts timestamptz, tags text[]", "my": "j json, ts datetime", "lite": "j text, ts text"}

func addExtras(engine string) (statements string) {
	for _, table := range worldTables {
		for column := range strings.SplitSeq(extraTypes[engine], ", ") {
			statements += "ALTER TABLE " + table.name + " ADD " + column + ";"
		}
	}
	return statements
}

func fillExtras(engine string) (statements string) {
	cases := func(texts []string, suffix string) string {
		text := fmt.Sprint("CASE id % ", len(texts))
		for i, value := range texts {
			if value != "" {
				text += fmt.Sprintf(" WHEN %d THEN %s", i, harness.Quoted(value+suffix))
			}
		}
		return "(" + text + " END)"
	}
	set := "j = " + cases(documents, "") + ", ts = " + cases(moments, "")
	if engine == "pg" {
		set = "j = " + cases(documents, "") + "::jsonb, ts = " + cases(moments, "Z") + "::timestamptz, tags = " + cases(tagLists, "") + "::text[]"
	}
	for _, table := range worldTables {
		statements += "UPDATE " + table.name + " SET " + set + ";"
	}
	return statements
}

// csvWithExtras adds them to a file whose first column is id.
func csvWithExtras(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	lines[0] += ",j,ts"
	for i, line := range lines[1:] {
		id := must(strconv.Atoi(strings.Split(line, ",")[0]))
		document, moment := documents[id%len(documents)], moments[id%len(moments)]
		if document != "" {
			document = `"` + strings.ReplaceAll(document, `"`, `""`) + `"`
		}
		if moment != "" {
			moment += "Z"
		}
		lines[i+1] += "," + document + "," + moment
	}
	return strings.Join(lines, "\n") + "\n"
}

// withExtraTypes declares them, for a source that would see text.
func withExtraTypes(types map[string]catalog.Type) map[string]catalog.Type {
	for _, table := range worldTables {
		types[table.name+".j"] = catalog.JSON.Type()
		types[table.name+".ts"] = catalog.DateTime.Type()
	}
	return types
}

// The table pairing only joins t0 to t2, which in a database gives each a list of the other.
const (
	addPairing  = "CREATE TABLE pairing(t0_id int, t2_id int, PRIMARY KEY (t0_id, t2_id), FOREIGN KEY (t0_id) REFERENCES t0(id), FOREIGN KEY (t2_id) REFERENCES t2(id));"
	fillPairing = "INSERT INTO pairing SELECT t0.id, t2.id FROM t0, t2 WHERE (t0.id * t2.id + t0.id) % 4 = 2;"
)
