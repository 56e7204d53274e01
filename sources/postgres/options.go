package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// applyLibpqOptions handles the options of libpq that pgconn does not know, and would send to the server as settings.
func applyLibpqOptions(config *pgconn.Config) error {
	options := libpqOptions(config.RuntimeParams)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], options.take("fallback_application_name"))
	// These only tune what qis does not use.
	for _, name := range []string{"sslcompression", "gsslib", "gssdelegation", "tcp_user_timeout", "load_balance_hosts"} {
		options.take(name)
	}
	if options.take("gssencmode") == "require" {
		return errors.New("gssencmode=require is not supported: use sslmode to encrypt the connection")
	}
	// To pass over one of these would quietly drop a check that was asked for.
	for _, name := range []string{"sslcrl", "sslcrldir", "requirepeer", "requiressl"} {
		if value := options.take(name); value != "" && value != "0" {
			return fmt.Errorf("the option %s is not supported", name)
		}
	}
	return cmp.Or(options.applyKeepalives(config), options.applyAddresses(config), options.applyTLSVersions(config))
}

type libpqOptions map[string]string

func (o libpqOptions) take(name string) string {
	defer delete(o, name)
	return o[name]
}

func (o libpqOptions) applyKeepalives(config *pgconn.Config) error {
	given := map[string]int{}
	for _, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		text := o.take(name)
		if text == "" {
			continue
		}
		number, err := strconv.Atoi(text)
		if err != nil || number < 0 {
			return fmt.Errorf("%s must be a whole number", name)
		}
		given[name] = number
	}
	if len(given) == 0 {
		return nil
	}
	dialer := &net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1}
	if on, said := given["keepalives"]; on != 0 || !said {
		dialer.KeepAliveConfig = net.KeepAliveConfig{
			Enable:   true,
			Idle:     time.Duration(given["keepalives_idle"]) * time.Second,
			Interval: time.Duration(given["keepalives_interval"]) * time.Second,
			Count:    given["keepalives_count"],
		}
	}
	config.DialFunc = dialer.DialContext
	return nil
}

// applyAddresses connects to each `hostaddr` in place of its host, whose name still serves to check a certificate.
func (o libpqOptions) applyAddresses(config *pgconn.Config) error {
	list := o.take("hostaddr")
	if list == "" {
		return nil
	}
	hosts := []string{config.Host}
	for _, fallback := range config.Fallbacks {
		hosts = append(hosts, fallback.Host)
	}
	hosts = slices.Compact(hosts)
	addresses := strings.Split(list, ",")
	if len(addresses) != len(hosts) {
		return fmt.Errorf("hostaddr has %d addresses for %d hosts", len(addresses), len(hosts))
	}
	for _, address := range addresses {
		if _, err := netip.ParseAddr(address); err != nil {
			return errors.New("hostaddr must be a numeric address")
		}
	}
	if network, _ := pgconn.NetworkAddress(config.Host, config.Port); network == "unix" {
		return errors.New("hostaddr needs a host beside it, which may be the same address")
	}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) {
		return []string{addresses[slices.Index(hosts, host)]}, nil
	}
	return nil
}

var tlsVersions = map[string]uint16{
	"": 0, "TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13,
}

func (o libpqOptions) applyTLSVersions(config *pgconn.Config) error {
	least, leastKnown := tlsVersions[o.take("ssl_min_protocol_version")]
	most, mostKnown := tlsVersions[o.take("ssl_max_protocol_version")]
	if !leastKnown || !mostKnown {
		return errors.New("a version of TLS must be one of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3")
	}
	settings := []*tls.Config{config.TLSConfig}
	for _, fallback := range config.Fallbacks {
		settings = append(settings, fallback.TLSConfig)
	}
	for _, setting := range settings {
		if setting != nil {
			setting.MinVersion = cmp.Or(least, setting.MinVersion)
			setting.MaxVersion = cmp.Or(most, setting.MaxVersion)
		}
	}
	return nil
}
