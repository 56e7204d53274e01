package auth

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"
)

// Listen opens an address, with TLS if the settings have it. Where they are nil, it refuses all but loopback.
func Listen(address string, settings *Settings, log *slog.Logger) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w; give HOST:PORT, such as 127.0.0.1:4000", address, err)
	}
	if settings == nil && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("will not listen on %q: with no authentication every caller is an admin, "+
			"so qis listens on loopback only, such as 127.0.0.1:%d; or add auth to qis.yaml", address, resolved.Port)
	}
	var secured *tls.Config
	if Scheme(settings) == "https" {
		served := &certificate{files: *settings.TLS, log: log}
		if err := served.load(); err != nil {
			return nil, fmt.Errorf("%s: tls: %w", settings.Place, err)
		}
		secured = &tls.Config{GetCertificate: served.get, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.ListenTCP("tcp", resolved)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot listen on %q: %w", address, err)
	case secured != nil:
		return tls.NewListener(listener, secured), nil
	case !resolved.IP.IsLoopback() && len(settings.Proxies) == 0:
		log.Warn("keys and data will cross the network in the clear: add tls to auth, or trusted_proxies if a proxy does TLS")
	}
	return listener, nil
}

// Scheme is that of the URLs of what Listen opens.
func Scheme(settings *Settings) string {
	if settings != nil && settings.TLS != nil {
		return "https"
	}
	return "http"
}

// certificateLife is how soon a renewed certificate is served.
const certificateLife = 10 * time.Second

// certificate reads its files again from time to time, so that renewing them needs no restart.
type certificate struct {
	files TLS
	log   *slog.Logger

	mutex   sync.Mutex
	current *tls.Certificate
	read    time.Time
}

func (c *certificate) load() error {
	c.read = time.Now()
	loaded, err := tls.LoadX509KeyPair(c.files.Cert, c.files.Key)
	if err == nil {
		c.current = &loaded
	}
	return err
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.read) > certificateLife {
		if err := c.load(); err != nil {
			c.log.Warn("cannot read the certificate again, so the old one is served", "error", err)
		}
	}
	return c.current, nil
}
