package infer_test

import (
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"
)

func TestTypesComeFromTheWholeColumn(t *testing.T) {
	for cells, want := range map[string]string{
		"1|-2147483648|":                        "Int / 1 / -2147483648 / ∅",
		"1|2147483648":                          "BigInt / 1 / 2147483648",
		"9007199254740993":                      "BigInt / 9007199254740993",
		"9007199254740993|1.5":                  "Decimal / 9007199254740993 / 1.5",
		"99999999999999999999":                  "Decimal / 99999999999999999999",
		"12345678901234567.890|1":               "Decimal / 12345678901234567.890 / 1",
		"0.12345678901234567891":                "Decimal / 0.12345678901234567891",
		"0.30000000000000004|2|1e-300":          "Float / 0.30000000000000004 / 2 / 1e-300",
		"1.234|5.678":                           "Float / 1.234 / 5.678",
		"7|007":                                 "String / 7 / 007",
		"1E5|2310009E13|12":                     "String / 1E5 / 2310009E13 / 12",
		"1E5|0.5":                               "Float / 100000 / 0.5",
		"+4930123|+4420123":                     "String / +4930123 / +4420123",
		"SEPT2|MARCH1|2-Sep":                    "String / SEPT2 / MARCH1 / 2-Sep",
		"10.100.200.123":                        "String / 10.100.200.123",
		"1|NA":                                  "Int / 1 / ∅",
		"TRUE|false":                            "Boolean / t / f",
		"true|1":                                "String / true / 1",
		"2024-02-30":                            "String / 2024-02-30",
		"31/01/2024|01/31/2024":                 "String / 31/01/2024 / 01/31/2024",
		"2024-03-10T02:30:00.123456|2024-03-11": "LocalDateTime / 2024-03-10 02:30:00.123456 / 2024-03-11 00:00:00",
		"2024-03-10 02:30+05:30|1/31/2024 1:05 PM": "String / 2024-03-10 02:30+05:30 / 1/31/2024 1:05 PM",
		"2024-03-10T02:30:00+0530":                 "DateTime / 2024-03-09 21:00:00+00",
		"2024-03-10T02:30:00.123456789":            "String / 2024-03-10T02:30:00.123456789",
		"14:30|12:05:09 AM":                        "Time / 14:30:00 / 00:05:09",
		"|":                                        "String / ∅ / ∅",
	} {
		content := "k\tv\nx\t" + strings.ReplaceAll(cells, "|", "\nx\t") + "\n"
		got := strings.ReplaceAll(testkit.Loaded(t, "t.tsv", content, files.Options{}), "x|", "")
		testkit.Expect(t, strings.TrimPrefix(got, "k:String|v:"), want)
	}
	late := testkit.Loaded(t, "t.csv", "v\n"+strings.Repeat("1\n", 5000)+"x\n", files.Options{})
	testkit.Expect(t, late[:len("v:String")], "v:String")
}

func TestValuesAreTheSameBelowTheSampledRows(t *testing.T) {
	const row, want = "7;-3;999999999;1.234,5;0,1;-99\n", " / 7|-3|999999999|1234.5|0.1|∅"
	got := testkit.Loaded(t, "t.csv", "a;b;c;d;e;f\n"+strings.Repeat(row, 100), files.Options{Nulls: []string{"-99"}})
	testkit.Expect(t, strings.Count(got, want), 100)
}
