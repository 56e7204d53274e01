//go:build linux

package faults

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestHospitals follows examples/hospitals/README.md.
func TestHospitals(t *testing.T) {
	f := folder(t.TempDir())
	must(0, os.CopyFS(string(f), os.DirFS("../../../examples/hospitals")))
	atlantis := folder(f.path("atlantis"))
	for _, left := range []string{atlantis.path("atlantis.db"), atlantis.path(".qis"), f.path(".qis")} {
		must(0, os.RemoveAll(left)) // by whoever has tried the example
	}
	atlantis.sqlite("atlantis.db", string(must(os.ReadFile(atlantis.path("atlantis.sql")))))
	for _, setting := range regexp.MustCompile(`export (\w+)=(\S+)`).FindAllStringSubmatch(string(must(os.ReadFile(f.path("example.env")))), -1) {
		t.Setenv(setting[1], setting[2])
	}
	site := atlantis.serve(t, "source-server")
	address := strings.TrimPrefix(site.url, "http://")
	gateway := f.serve(t, "ATLANTIS_ADDRESS="+address)

	const (
		history        = `{ patientHistory(patient: "TEST-1") { date hospital diagnosis } }`
		beds           = `{ free_beds(order_by: {bed: asc}) { hospital bed } }`
		atlantisVisit  = `{"date":"2020-01-10","hospital":"Atlantis","diagnosis":"Waterlogged ears"},`
		otherVisits    = `{"date":"2021-05-20","hospital":"Lilliput","diagnosis":"Rope burns"},{"date":"2023-09-09","hospital":"Oz","diagnosis":"Drowsy from poppies"}]}`
		atlantisBed    = `{"hospital":"Atlantis","bed":"A1"},`
		otherBeds      = `{"hospital":"Lilliput","bed":"L2"},{"hospital":"Oz","bed":"Z1"}]}`
		wholeHistory   = `{"patientHistory":[` + atlantisVisit + otherVisits
		partialHistory = `{"patientHistory":[` + otherVisits
	)
	expect := func(key, request, data string, codes ...string) {
		t.Helper()
		gateway.key = os.Getenv(key)
		if a := gateway.ask("%s", request); a.data != data || !slices.Equal(a.codes, codes) {
			t.Errorf("%s: %s\n got %s\nwant %s %v", key, request, a.whole, data, codes)
		}
	}
	expect("DOCTOR_KEY", history, wholeHistory)
	expect("DOCTOR_KEY", beds, `{"free_beds":[`+atlantisBed+otherBeds)
	expect("ADVISOR_KEY", beds, `{"free_beds":[`+atlantisBed+otherBeds)
	for _, hidden := range []string{history, `{ history { patient } }`, `{ atlantis_bed { label } }`, `{ lilliput_bed { occupant } }`} {
		if a := gateway.ask("%s", hidden); a.data != "" || !strings.Contains(a.whole, "Cannot query field") {
			t.Errorf("an advisor asked %s and got %s", hidden, a.whole)
		}
	}
	expect("ATLANTIS_DOCTORS_KEY", history, "", "UNAUTHENTICATED")

	site.kill()
	expect("DOCTOR_KEY", history, partialHistory, "SOURCE_SKIPPED")
	expect("ADVISOR_KEY", beds, `{"free_beds":[`+otherBeds, "SOURCE_SKIPPED")
	expect("DOCTOR_KEY", `{ history_aggregate { aggregate { count } } }`, `{"history_aggregate":null}`, "SOURCE_UNAVAILABLE")

	gateway.kill()
	gateway = f.serve(t, "ATLANTIS_ADDRESS="+address)
	expect("DOCTOR_KEY", history, partialHistory, "SOURCE_SKIPPED")
	atlantis.serve(t, "source-server", "--listen="+address)
	expect("DOCTOR_KEY", history, wholeHistory)
}
