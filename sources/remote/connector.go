// Package remote is the connector for a source that another site serves with qis source-server.
package remote

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// Options are a source's keys at its site.
type Options struct {
	// Key serves each role that RoleKeys does not list. Without it, those roles are refused if RoleKeys has any, and are otherwise anonymous.
	Key      string
	RoleKeys map[string]string
	// RoleOf says whom a statement is run for. It is needed only with RoleKeys.
	RoleOf func(context.Context) string
}

// Connector is one source of a site. Its schema is all that any of its keys may see.
type Connector struct {
	site   *client
	roleOf func(context.Context) string
	// logins has one entry for each distinct key.
	logins   []*login
	byRole   map[string]*login
	fallback *login
	captured atomic.Pointer[capture]
	// momentsFrom is the time, in Unix nanoseconds, before which the site is not asked for a moment.
	momentsFrom atomic.Int64
}

// capture is what Compile needs of the last capture.
type capture struct {
	source string
	ruled  map[catalog.TableName]bool
}

// New takes a URL such as qis+https://host:4001/source.
func New(location string, options Options) (*Connector, error) {
	site, key, err := newClient(location)
	switch {
	case err != nil:
		return nil, err
	case key != "" && options.Key != "":
		return nil, errors.New("there is a key both in the URL and beside it: give one")
	}
	c := &Connector{site: site, roleOf: options.RoleOf, byRole: map[string]*login{}}
	key += options.Key
	if key != "" || len(options.RoleKeys) == 0 {
		c.fallback = c.loginFor(key, "the key")
		if key == "" {
			c.fallback.label = "a gateway that is given no key"
		}
	}
	for _, role := range slices.Sorted(maps.Keys(options.RoleKeys)) {
		c.byRole[role] = c.loginFor(options.RoleKeys[role], "the key of role "+role)
	}
	return c, nil
}

func (c *Connector) loginFor(key, label string) *login {
	if i := slices.IndexFunc(c.logins, func(l *login) bool { return l.key == key }); i >= 0 {
		return c.logins[i]
	}
	c.logins = append(c.logins, &login{key: key, label: label})
	return c.logins[len(c.logins)-1]
}

// loginOf is that of the role which a statement is run for.
func (c *Connector) loginOf(ctx context.Context) (*login, error) {
	if len(c.byRole) > 0 {
		if own := c.byRole[c.roleOf(ctx)]; own != nil {
			return own, nil
		}
	}
	if c.fallback == nil {
		return nil, query.Errorf(query.Forbidden, "your role has no key at the site that holds these rows")
	}
	return c.fallback, nil
}

// Close implements sources.Connector.
func (c *Connector) Close() error {
	c.site.http.CloseIdleConnections()
	return nil
}

var _ sources.Connector = (*Connector)(nil)
