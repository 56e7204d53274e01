package connectors

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/sources"
	"qis/sources/mysql"
	"qis/sources/postgres"
)

func TestUsualOutagesAreDiagnosed(t *testing.T) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	stopped := listener.Addr().String()
	_ = listener.Close()
	mistakes := map[string]func(*url.URL){
		"Nothing listens":            func(u *url.URL) { u.Host = stopped },
		"The server has no database": func(u *url.URL) { u.Path = "/missing" },
		"It refused the login":       func(u *url.URL) { u.User = url.UserPassword("nobody", "wrong") },
	}
	for address, connect := range map[string]func(string) (sources.Connector, error){
		pgtest.New(t).URL:    func(address string) (sources.Connector, error) { return postgres.New(address, nil) },
		mysqltest.New(t).URL: func(address string) (sources.Connector, error) { return mysql.New(address, nil) },
	} {
		for want, spoil := range mistakes {
			wrong := must(url.Parse(address))
			spoil(wrong)
			connector := must(connect(wrong.String()))
			_, err := connector.Capture(t.Context(), nil)
			if got := sources.Diagnose(err); !strings.HasPrefix(got, want) {
				t.Errorf("%s: %v is diagnosed as %q", want, err, got)
			}
			_ = connector.Close()
		}
	}
}
