package infer_test

import (
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"

	"qis/catalog"
)

func TestWarnings(t *testing.T) {
	for name, c := range map[string]struct {
		content, want, warning string
		options                files.Options
	}{
		"a total": {content: "id,v\n1,1.5\n2,2.25\nTotal,3.75\n", want: "id:Int|v:Float / 1|1.5 / 2|2.25",
			warning: "t.csv: line 4 is left out, since it is the total"},
		"a rounded total": {content: "id;n;v\n1;a;1,51\n2;b;2,26\n;SUM:;3,8\n", want: "id:Int|n:String|v:Float / 1|a|1.51 / 2|b|2.26", warning: "left out"},
		"no sum":          {content: "n,v\nShell,1\nBP,2\nTotal,4\n", want: "n:String|v:Int / Shell|1 / BP|2 / Total|4", warning: "served as a row"},
		"not the last":    {content: "n,v\nShell,1\nTotal,1\nBP,2\n", want: "n:String|v:Int / Shell|1 / Total|1 / BP|2"},
		"a total as text": {content: "n,v\na,1\nb,2\nTotal,3\n", options: files.Options{AllText: true}, want: "n:String|v:String / a|1 / b|2 / Total|3"},
		"a marker":        {content: "v\n1\nNA\n2\n", want: "v:String / 1 / NA / 2", warning: `line 3: column "v" is text because of "NA": list that under nulls`},
		"units":           {content: "id,v\n,kg\n1,1\n2,2\n", want: "id:Int|v:String / ∅|kg / 1|1 / 2|2", warning: `line 2: column "v" is text because of "kg"`},
		"amounts":         {content: "v\n$1.50\n(2)\n3%\n", want: "v:String / $1.50 / (2) / 3%", warning: `"$1.50" is not a plain number`},
		"codes":           {content: "v\n100\n007\n200\n", want: "v:String / 100 / 007 / 200"},
		"dotted codes":    {content: "icd9\n250.00\n250.10\n", want: "icd9:Float / 250 / 250.1", warning: "if it holds codes"},
		"short years":     {content: "v\n1/31/24\n", want: "v:String / 1/31/24", warning: "set date_order"},
		"versions":        {content: "v\n1.2.10\n", want: "v:String / 1.2.10"},
		"serial dates":    {content: "start_date,zip\n45322,45322\n", want: "start_date:Int|zip:Int / 45322|45322", warning: `"start_date" may hold a spreadsheet's dates`},
		"settled":         {content: "day\n45322\n", options: testkit.Typed("day", catalog.Date), want: "day:Date / 2024-01-31"},
	} {
		t.Run(name, func(t *testing.T) {
			connector := testkit.Open(t, testkit.Write(t, t.TempDir(), "t.csv", c.content), c.options)
			schema := testkit.Capture(t, connector, nil)
			testkit.Expect(t, testkit.Show(t, connector, schema, "t"), c.want)
			if got := strings.Join(schema.Warnings, "\n"); len(schema.Warnings) != min(len(c.warning), 1) || !strings.Contains(got, c.warning) {
				t.Errorf("got the warnings %q, want %q", got, c.warning)
			}
		})
	}
}
