package versioning

import (
	"strings"
	"testing"
)

func TestNamesThatRebuildsUse(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "users _users_old __users_old users_old USERS_OLD _users_new _users_del users__dbt_backup users_bak_20260101 _alembic_tmp_users new__users",
		false: "orgs users2 users_v2 users_new admin_users users_archive old orgs_old",
	} {
		for name := range strings.FieldsSeq(names) {
			if standsIn(name, "users") != want {
				t.Errorf("%s stands in for users: %t", name, !want)
			}
		}
	}
}
