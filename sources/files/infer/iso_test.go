package infer

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"qis/catalog"
	"qis/query/scalar"
)

func TestTheFastDatesAgreeWithScalarParse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 20000 {
		cell, kind := fmt.Sprintf("%s-%02d-%02d", pick("0000", "1900", "2024", "9999"), random.IntN(14), random.IntN(33)), catalog.Date
		if random.IntN(4) > 0 {
			kind = catalog.LocalDateTime
			cell += fmt.Sprintf("%s%02d:%02d:%02d", pick("T", " "), random.IntN(25), random.IntN(62), random.IntN(62))
			cell += pick("", ".", ".000", ".120", ".123456", ".1234567")
			if zone := pick("", "Z", "+00:00", "-05:30", "+0100"); zone != "" {
				cell, kind = cell+zone, catalog.DateTime
			}
		}
		want, err := scalar.Parse(kind.Type(), cell)
		if got, ok := readISO(cell); ok != (err == nil) || string(got.value) != string(want) || (ok && got.kind != kind) {
			t.Fatalf("%s: got %s, want %s, %v", cell, got.value, want, err)
		}
	}
}
