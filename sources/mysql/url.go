package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// settings is what a URL says.
type settings struct {
	config   *mysql.Config
	poolSize int
	// validDates is the user's word that no date is zero or impossible.
	validDates bool
}

var errURL = errors.New("write it as mysql://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"with any of @ / ? # % and spaces in the user or password percent-encoded")

// parseURL never quotes the URL: in one that is malformed there is no telling where the password ends.
func parseURL(text string) (*settings, error) {
	u, err := url.Parse(text)
	if err != nil || u.Opaque != "" || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return nil, errURL
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errURL
	}
	config := mysql.NewConfig()
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config.TLSConfig, config.Timeout = "preferred", 5*time.Second
	config.MultiStatements, config.ClientFoundRows = true, true
	config.MaxAllowedPacket = 0 // the server's
	config.ConnectionAttributes, config.Logger = "program_name:qis", &mysql.NopLogger{}
	s := &settings{config: config, poolSize: max(16, 2*runtime.NumCPU())}
	for name := range options {
		if err := s.set(name, options.Get(name)); err != nil {
			return nil, err
		}
	}
	if config.TLS != nil {
		if options.Has("tls") && config.TLSConfig != "true" {
			return nil, errors.New("tls_ca needs tls=true")
		}
		config.TLSConfig = ""
	}
	return s, config.Apply(mysql.TinyInt1IsBool(false))
}

func (s *settings) set(option, value string) error {
	switch option {
	case "tls":
		s.config.TLSConfig = value
		if !slices.Contains([]string{"true", "false", "preferred", "skip-verify"}, value) {
			return errors.New("tls must be true, false, preferred or skip-verify")
		}
	case "tls_ca":
		return s.trust(value)
	case "socket":
		s.config.Net, s.config.Addr = "unix", value
	case "connect_timeout", "pool_max_conns":
		n, err := strconv.Atoi(value)
		switch {
		case err != nil || n < 1:
			return fmt.Errorf("%s must be a whole number above 0", option)
		case option == "connect_timeout":
			s.config.Timeout = time.Duration(n) * time.Second
		default:
			s.poolSize = n
		}
	case "valid_dates":
		s.validDates = value == "true"
		if !s.validDates && value != "false" {
			return errors.New("valid_dates must be true or false")
		}
	default:
		return fmt.Errorf("unknown option %q: the options are tls, tls_ca, socket, connect_timeout, pool_max_conns and valid_dates", option)
	}
	return nil
}

func (s *settings) trust(path string) error {
	pem, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("tls_ca: %w", err)
	}
	s.config.TLS = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	if !s.config.TLS.RootCAs.AppendCertsFromPEM(pem) {
		return fmt.Errorf("tls_ca: %s holds no PEM certificate", path)
	}
	return nil
}
