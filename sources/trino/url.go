package trino

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// settings is what a URL says.
type settings struct {
	address, user, password string
	catalog, schema         string
	// isToken sends the password as a bearer token.
	isToken bool
	// tls is nil for plain HTTP.
	tls            *tls.Config
	connectTimeout time.Duration
}

var errURL = errors.New("write it as trino://USER:PASSWORD@HOST:PORT/CATALOG/SCHEMA, " +
	"with any of @ / ? # % and spaces in the user or password percent-encoded")

// parseURL never quotes the URL: in one that is malformed there is no telling where the password ends.
func parseURL(text string) (*settings, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return nil, errURL
	}
	options, err := url.ParseQuery(u.RawQuery)
	s := &settings{user: cmp.Or(u.User.Username(), "qis"), connectTimeout: 5 * time.Second}
	s.password, _ = u.User.Password()
	s.catalog, s.schema, _ = strings.Cut(strings.ToLower(strings.Trim(u.Path, "/")), "/")
	if err != nil || strings.Contains(s.schema, "/") {
		return nil, errURL
	}
	secure := s.password != "" || options.Has("tls_ca")
	if secure || options.Get("tls") == "true" {
		s.tls = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	for name := range options {
		if err := s.set(name, options.Get(name)); err != nil {
			return nil, err
		}
	}
	port := "8080"
	if s.tls != nil {
		port = "443"
	}
	s.address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return s, nil
}

func (s *settings) set(option, value string) error {
	switch option {
	case "tls":
		if value != "true" && value != "false" {
			return errors.New("tls must be true or false")
		} else if value == "false" && s.tls != nil {
			return errors.New("a password or tls_ca needs tls=true")
		}
	case "tls_ca":
		pem, err := os.ReadFile(value)
		if err != nil {
			return fmt.Errorf("tls_ca: %w", err)
		}
		s.tls.RootCAs = x509.NewCertPool()
		if !s.tls.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("tls_ca: %s holds no PEM certificate", value)
		}
	case "auth":
		s.isToken = value == "jwt"
		if !s.isToken && value != "password" {
			return errors.New("auth must be password or jwt")
		} else if s.password == "" {
			return errors.New("auth needs the password or token after the user and a colon")
		}
	case "connect_timeout":
		seconds, err := strconv.Atoi(value)
		if err != nil || seconds < 1 {
			return errors.New("connect_timeout must be a whole number above 0")
		}
		s.connectTimeout = time.Duration(seconds) * time.Second
	case "catalog", "schema":
		return errors.New("the catalog and schema go in the path: trino://HOST:PORT/CATALOG/SCHEMA")
	default:
		return fmt.Errorf("unknown option %q: the options are tls, tls_ca, auth and connect_timeout", option)
	}
	return nil
}
