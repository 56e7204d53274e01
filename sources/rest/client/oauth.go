package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"qis/sources"
)

// OAuth is a login by the client credentials of OAuth 2.
type OAuth struct {
	TokenURL, ClientID, ClientSecret string
	Scopes                           []string
	// Audience is sent as the parameter of that name, which some issuers need.
	Audience string
}

// tokens holds the access token of one client.
type tokens struct {
	config clientcredentials.Config
	http   *http.Client
	// turn is held while a token is fetched, so that a crowd asks for one.
	turn    chan struct{}
	current atomic.Pointer[oauth2.Token]
}

func newTokens(login *OAuth, transport http.RoundTripper, timeout time.Duration) *tokens {
	t := &tokens{
		config: clientcredentials.Config{TokenURL: login.TokenURL, ClientID: login.ClientID, ClientSecret: login.ClientSecret, Scopes: login.Scopes},
		http:   &http.Client{Transport: transport, Timeout: timeout},
		turn:   make(chan struct{}, 1),
	}
	t.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if login.Audience != "" {
		t.config.EndpointParams = url.Values{"audience": {login.Audience}}
	}
	return t
}

func authorization(token *oauth2.Token) string { return token.Type() + " " + token.AccessToken }

// get gives the value of the header Authorization.
func (t *tokens) get(ctx context.Context) (string, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if token := t.current.Load(); token.Valid() {
		return authorization(token), nil
	}
	token, err := t.config.Token(context.WithValue(ctx, oauth2.HTTPClient, t.http))
	if err != nil {
		return "", loginError(err)
	}
	t.current.Store(token)
	return authorization(token), nil
}

// discard forgets a token that the service has refused, unless it has been replaced already.
func (t *tokens) discard(refused string) {
	if token := t.current.Load(); token != nil && authorization(token) == refused {
		t.current.CompareAndSwap(token, nil)
	}
}

// loginError leaves out the issuer's address and body, which may hold a secret.
func loginError(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the token_url of oauth cannot be reached: %w", failed.Err)
	}
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return errors.New("the token_url of oauth gave no token")
	}
	said := fmt.Errorf("the token_url of oauth answered %d %.40s", refused.Response.StatusCode, refused.ErrorCode)
	if refused.Response.StatusCode >= http.StatusInternalServerError {
		return said
	}
	return sources.Denied.Wrap(said)
}
