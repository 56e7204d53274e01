package auth

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"qis/internal/engine/access"
	"qis/query"
)

// secretPrefix lets scanners for leaked secrets know ours.
const secretPrefix = "qis_"

// Keys lists the declared and the stored keys, in order of name.
func (a *Authenticator) Keys() []Key {
	keys := a.current.Load().allKeys()
	slices.SortStableFunc(keys, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	return keys
}

// CreateKey stores a key with a new secret, which cannot be had again.
func (a *Authenticator) CreateKey(ctx context.Context, key Key) (_ Key, secret string, err error) {
	switch {
	case !IsKeyName(key.Name):
		return key, "", query.BadInput("a key's name must be %s", KeyNameRule)
	case a.declares(key.Name):
		return key, "", query.BadInput("qis.yaml has a key named %q", key.Name)
	}
	if err := a.checkRights(key); err != nil {
		return key, "", err
	}
	secret = newSecret()
	key.Hash = HashOf(secret)
	key.Created = now()
	key.Creator = access.CallerOf(ctx).Name
	return key, secret, a.update(ctx, key.Name, func(old *Key) (*Key, error) {
		if old != nil {
			return nil, query.BadInput("the name %q is taken: a key keeps its name even once it is revoked", key.Name)
		}
		return &key, nil
	})
}

func (a *Authenticator) checkRights(key Key) error {
	switch {
	case !a.hasRole(key.Role):
		return query.BadInput("there is no role %q", key.Role)
	case expired(key.Expires):
		return query.BadInput("expires is in the past")
	}
	return nil
}

// ChangeKey gives the stored key of a name other rights. Its secret stays. Unless revision is nil, the key must still have it.
func (a *Authenticator) ChangeKey(ctx context.Context, next Key, revision *string) (changed Key, err error) {
	if err := a.checkRights(next); err != nil {
		return next, err
	}
	err = a.edit(ctx, next.Name, func(key *Key) error {
		if err := query.CheckRevision("the key "+next.Name, revision, key.Revision()); err != nil {
			return err
		}
		key.Name = next.Name
		key.Role = next.Role
		key.Claims = next.Claims
		key.Networks = next.Networks
		key.Expires = next.Expires
		changed = *key
		return nil
	})
	return changed, err
}

// RotateKey gives a stored key a new secret in place of its old one.
func (a *Authenticator) RotateKey(ctx context.Context, name string) (rotated Key, secret string, err error) {
	secret = newSecret()
	err = a.edit(ctx, name, func(key *Key) error {
		key.Name = name
		key.Hash = HashOf(secret)
		rotated = *key
		return nil
	})
	return rotated, secret, err
}

// RevokeKey ends a stored key for good.
func (a *Authenticator) RevokeKey(ctx context.Context, name string) error {
	return a.edit(ctx, name, func(key *Key) error {
		key.Hash = Hash{}
		key.Revoked = now()
		return nil
	})
}

func (a *Authenticator) edit(ctx context.Context, name string, edit func(*Key) error) error {
	return a.update(ctx, name, func(key *Key) (*Key, error) {
		switch {
		case key != nil && key.Revoked.IsZero():
			return key, edit(key)
		case a.declares(name):
			return nil, query.BadInput("the key %q is declared in qis.yaml: change it there", name)
		case key != nil:
			return nil, query.BadInput("the key %q has been revoked", name)
		}
		return nil, query.BadInput("there is no key named %q", name)
	})
}

// update makes a change, and has this process act on it before it returns.
func (a *Authenticator) update(ctx context.Context, name string, change func(old *Key) (*Key, error)) error {
	if a.ephemeral {
		return query.BadInput("this command leaves the catalog as it is: change keys through qis serve")
	}
	if err := a.records.Update(ctx, name, change); err != nil {
		return err
	}
	_ = a.reload(ctx) // The change stands, and the watcher will bring it.
	return nil
}

func (a *Authenticator) declares(name string) bool {
	settings := a.current.Load().settings
	return settings != nil && slices.ContainsFunc(settings.Keys, func(key Key) bool { return key.Name == name })
}

func expired(expires time.Time) bool { return !expires.IsZero() && !time.Now().Before(expires) }

func newSecret() string { return secretPrefix + rand.Text() + rand.Text() }

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
