package auth

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Settings is the auth key of qis.yaml. Where it is nil, every caller is an admin.
type Settings struct {
	Keys []Key
	JWT  *JWT
	// Anonymous is the role of callers with no login, or empty to refuse them.
	Anonymous string
	// Proxies are the peers whose X-Forwarded-For is believed.
	Proxies Networks
	// Origins are those of the web pages that may call. Each may have one *.
	Origins []string
	TLS     *TLS
	// Place, such as "qis.yaml:12", goes before error messages.
	Place string
}

// JWT says which tokens are logins.
type JWT struct {
	Issuer    string
	Audiences []string
	// AudienceClaim names the claim that must hold one of them. Empty means aud.
	AudienceClaim string
	// Secret allows tokens that are signed with it by HS256. Unless JWKS is set too, it allows no others.
	Secret string
	// JWKS is the address or the path of the issuer's keys. If it is empty, OpenID Connect discovery finds them.
	JWKS string
	// RoleClaim is a claim's name, or a path with dots into nested claims.
	RoleClaim string
	// Roles, if it is not nil, gives the role for each value of that claim that counts.
	Roles map[string]string
	// DefaultRole is that of a token that names none.
	DefaultRole string
	// RememberedFor is how long after a token expires the webhooks and shared links that rest on it go on.
	RememberedFor time.Duration
}

// TLS holds the paths of a certificate chain and its private key, in PEM.
type TLS struct{ Cert, Key string }

// checkRoles reports each role that the settings name and that does not exist.
func (s *Settings) checkRoles(hasRole func(string) bool) error {
	var mistakes []error
	check := func(place, role string) {
		if role != "" && !hasRole(role) {
			mistakes = append(mistakes, fmt.Errorf("%s: there is no role %q: declare it under roles", place, role))
		}
	}
	for _, key := range s.Keys {
		check(key.Place, key.Role)
	}
	check(s.Place, s.Anonymous)
	if s.JWT != nil {
		check(s.Place, s.JWT.DefaultRole)
		for _, role := range s.JWT.Roles {
			check(s.Place, role)
		}
	}
	return errors.Join(mistakes...)
}

// Networks is a list of address ranges.
type Networks []netip.Prefix

// ParseNetwork reads a range in CIDR notation, or one address.
func ParseNetwork(text string) (netip.Prefix, bool) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return netip.PrefixFrom(address, address.BitLen()), true
	}
	network, err := netip.ParsePrefix(text)
	return network.Masked(), err == nil && !network.Addr().Is4In6()
}

func (n Networks) contain(address netip.Addr) bool {
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(address) })
}
