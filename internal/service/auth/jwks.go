package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/sync/singleflight"

	"qis/internal/panics"
)

const (
	// keysLife is how long a signing key may go on working after its issuer has withdrawn it.
	keysLife = 5 * time.Minute
	// fetchPause keeps bad tokens from becoming a flood of requests to the issuer.
	fetchPause   = 5 * time.Second
	fetchTimeout = 10 * time.Second
	maxDocument  = 1 << 20
	// maxRemembered bounds the tokens whose signatures need not be checked again.
	maxRemembered = 10_000
)

// keySet is the issuer's keys at one time, with the tokens that they were found to have signed. Nil has no keys.
type keySet struct {
	keys    []jose.JSONWebKey
	fetched time.Time

	mutex  sync.RWMutex
	tokens map[Hash]*token
}

func (s *keySet) signed(t *jwt.JSONWebToken) bool {
	id := t.Headers[0].KeyID
	return s != nil && slices.ContainsFunc(s.keys, func(key jose.JSONWebKey) bool {
		return (id == "" || key.KeyID == "" || key.KeyID == id) && signedBy(t, key)
	})
}

func (s *keySet) recall(hash Hash) *token {
	if s == nil {
		return nil
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.tokens[hash]
}

func (s *keySet) remember(hash Hash, t *token) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.tokens) >= maxRemembered {
		clear(s.tokens)
	}
	s.tokens[hash] = t
}

// keySource keeps an issuer's keys fresh. While the issuer is down, the last ones hold.
type keySource struct {
	settings JWT
	log      *slog.Logger
	current  atomic.Pointer[keySet]
	tried    atomic.Pointer[time.Time]
	fetching singleflight.Group
}

// newKeySource reads a file at once, so that a mistake shows at the start. An issuer that is down stops nothing.
func newKeySource(settings JWT, log *slog.Logger) (*keySource, error) {
	s := &keySource{settings: settings, log: log}
	s.tried.Store(&time.Time{})
	if s.isFile() {
		return s, s.fetch()
	}
	return s, nil
}

func (s *keySource) isFile() bool { return s.settings.JWKS != "" && !IsSafeURL(s.settings.JWKS) }

// get does not wait: keys that are old are fetched again in the background.
func (s *keySource) get() *keySet {
	keys := s.current.Load()
	if keys != nil && time.Since(keys.fetched) > keysLife && s.rested() {
		s.start()
	}
	return keys
}

// renew gives the newest keys that can be had.
func (s *keySource) renew(ctx context.Context) *keySet {
	select {
	case <-s.start():
	case <-ctx.Done():
	}
	return s.current.Load()
}

func (s *keySource) rested() bool { return time.Since(*s.tried.Load()) >= fetchPause }

func (s *keySource) start() <-chan singleflight.Result {
	return s.fetching.DoChan("", func() (any, error) {
		if !s.rested() {
			return nil, nil
		}
		err := panics.Catch(s.log, "fetching the keys that sign tokens", s.fetch)
		if err != nil {
			s.log.Error("cannot fetch the keys that sign tokens", "error", err)
		}
		s.tried.Store(new(time.Now()))
		return nil, nil
	})
}

func (s *keySource) fetch() error {
	text, err := s.read()
	if err != nil {
		return fmt.Errorf("jwt: %w", err)
	}
	var document struct{ Keys []json.RawMessage }
	_ = json.Unmarshal(text, &document) // It then has no keys, which is the error below.
	set := &keySet{fetched: time.Now(), tokens: map[Hash]*token{}}
	for _, entry := range document.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(entry) == nil && key.IsPublic() && key.Use != "enc" {
			set.keys = append(set.keys, key)
		}
	}
	if len(set.keys) == 0 {
		return errors.New(`jwt: the JWKS has no public signing key: it must be JSON such as {"keys": [{"kty": "RSA", …}]}`)
	}
	s.current.Store(set)
	return nil
}

func (s *keySource) read() ([]byte, error) {
	switch {
	case s.isFile():
		return os.ReadFile(s.settings.JWKS)
	case s.settings.JWKS != "":
		return download(s.settings.JWKS)
	}
	text, err := download(strings.TrimSuffix(s.settings.Issuer, "/") + "/.well-known/openid-configuration")
	if err != nil {
		return nil, err
	}
	var provider struct {
		Issuer string `json:"issuer"`
		JWKS   string `json:"jwks_uri"`
	}
	switch err := json.Unmarshal(text, &provider); {
	case err != nil:
		return nil, fmt.Errorf("the issuer's openid-configuration is not JSON: %w", err)
	case provider.Issuer != s.settings.Issuer:
		return nil, fmt.Errorf("the issuer calls itself %q, so qis.yaml must too, not %q", provider.Issuer, s.settings.Issuer)
	case !IsSafeURL(provider.JWKS):
		return nil, fmt.Errorf("the issuer's jwks_uri, %q, is not an https:// address", provider.JWKS)
	}
	return download(provider.JWKS)
}

// IsSafeURL reports whether what an address gives cannot be changed on the way: it is https://, or on this machine.
func IsSafeURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http" && isLoopback(address.Host))
}

var client = &http.Client{Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 5
	if !IsSafeURL(next.URL.String()) || len(earlier) > maxRedirects {
		return errors.New("redirected too often, or away from https")
	}
	return nil
}}

func download(address string) ([]byte, error) {
	response, err := client.Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", response.Request.URL.Redacted(), response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxDocument))
}
