package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnAddedRESTServiceReachesOnlyWhatIsAllowed(t *testing.T) {
	t.Setenv("QIS_SOURCE_API", "rest+http://127.0.0.1:1/v1")
	const named = "${QIS_SOURCE_API}"
	const login = `{"oauth": {"token_url": "http://127.0.0.1:1/token", "client_id": "qis", "client_secret": %q}}`
	for _, test := range []struct{ location, options, says string }{
		{named, `{"openapi": "http://127.0.0.1:1/openapi.json"}`, ""},
		{named, fmt.Sprintf(login, named), ""},
		{named, fmt.Sprintf(login, "hush"), "give client_secret as ${VARIABLE}"},
		{"rest+http://127.0.0.1:1", `{"endpoints": {"t": "/t"}}`, "must come whole from the environment"},
		{named, `{"openapi": "http://127.0.0.1:2/openapi.json"}`, "the service's own origin"},
		{named, `{"openapi": "../openapi.json"}`, "no such file under the folder"},
		{named, `{"endpoints": {"t": "/t?x=${QIS_SOURCE_API}"}}`, "cannot read the environment"},
	} {
		allowance := defaultAllowance
		allowance.Folder = t.TempDir()
		_, err := allowance.Source("api", test.location, test.options)
		if (err == nil) != (test.says == "") || !strings.Contains(fmt.Sprint(err), test.says) {
			t.Errorf("%s with %s gives %v, want %q", test.location, test.options, err, test.says)
		}
	}
}
