package format_test

import (
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"
)

func TestDecimalCommasAreNoSeparators(t *testing.T) {
	for content, want := range map[string]string{
		"1,5;2,5\n3,5;4,5\n":           "column_1:Float|column_2:Float / 1.5|2.5 / 3.5|4.5",
		"1,5|2,5\n3,5|4,5\n":           "column_1:Float|column_2:Float / 1.5|2.5 / 3.5|4.5",
		"mass, g;size, mm\n1,5;2,25\n": "mass, g:Float|size, mm:Float / 1.5|2.25",
		"1,a;b,x\n2,c;d,y\n":           "column_1:Int|column_2:String|column_3:String / 1|a;b|x / 2|c;d|y",
	} {
		testkit.Expect(t, testkit.Loaded(t, "t.csv", content, files.Options{}), want)
	}
}

func TestASecondHeaderIsNoRow(t *testing.T) {
	const wells = "\nwell,od\nA1,0.5\nA2,0.7\n"
	for _, above := range []string{"Instrument,Tecan\nOperator,Ann\n", "id,name\n1,a\n"} {
		_, err := testkit.Open(t, testkit.Write(t, t.TempDir(), "t.csv", above+wells), files.Options{}).Capture(t.Context(), nil)
		if err == nil || !strings.Contains(err.Error(), "line 4: this may be a header") {
			t.Errorf("below %q: got %v", above, err)
		}
		testkit.Expect(t, testkit.Loaded(t, "t.csv", above+wells, files.Options{HeaderRow: new(4)}), "well:String|od:Float / A1|0.5 / A2|0.7")
	}
	testkit.Expect(t, testkit.Loaded(t, "t.csv", "well,od\nA1,1\n\nB1,NA\nB2,2\n", files.Options{Nulls: []string{"NA"}}), "well:String|od:Int / A1|1 / B1|∅ / B2|2")
}
