package access

import (
	"testing"

	"qis/catalog"
)

func TestWithheldNamesAreFoundInText(t *testing.T) {
	table := func(name string, withheld bool, columns map[string]bool) *catalog.Table {
		made := &catalog.Table{}
		made.Name.Name = name
		made.Withheld = withheld
		for name, withheld := range columns {
			column := &catalog.Column{Name: name}
			column.Withheld = withheld
			made.Columns = append(made.Columns, column)
		}
		return made
	}
	names := WithheldNamesOf(&catalog.Catalog{Sources: []*catalog.Source{{Name: "shop", Tables: []*catalog.Table{
		table("pay slip", true, nil), table("role", true, nil),
		table("buyer", false, map[string]bool{"id": false, "card_no": true, "email": true}),
		table("store", false, map[string]bool{"email": false}),
	}}}})
	for text, want := range map[string]bool{
		`SELECT * FROM shop."Pay Slip"`:                   true,
		`{ shop_pay_slip_by_pk }`:                         true,
		`unknown column card_no`:                          true,
		`SELECT email FROM shop.buyer`:                    true,
		`unknown table shop.role`:                         true,
		`SELECT email FROM shop.store`:                    false,
		`SELECT id, payslip, discard_no FROM shop.buyer`:  false,
		`Role clerk has lost a column of the source shop`: false,
	} {
		if names.In(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
