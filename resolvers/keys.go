package resolvers

import (
	"context"
	"encoding/json"
	"net/netip"
	"time"

	"qis/graph"
	"qis/internal/engine/access"
	"qis/internal/service/auth"
	"qis/internal/service/curator/model"
	"qis/query"
)

func (r overview) Me(ctx context.Context, _ *model.Qis) (*graph.QisCaller, error) {
	caller := access.CallerOf(ctx)
	return &graph.QisCaller{
		Name: caller.Name, Role: caller.Role, Claims: model.JSON(auth.Claims(caller.Claims).String()),
		Expires: optional(caller.Expires.UTC()), LoginsEnabled: r.Auth.Enabled(), Features: each(r.gateway.Policy(ctx).Features(), featureOf),
	}, nil
}

func (r overview) Keys(context.Context, *model.Qis) ([]*graph.QisKey, error) {
	return each(r.Auth.Keys(), keyOf), nil
}

func keyFrom(name, role string, claims *model.JSON, networks []string, expires *time.Time) (auth.Key, error) {
	key := auth.Key{Name: name, Role: role, Expires: given(expires)}
	if claims != nil && json.Unmarshal([]byte(*claims), &key.Claims) != nil {
		return key, query.BadInput("claims must be an object")
	}
	if networks != nil && len(networks) == 0 {
		return key, query.BadInput("networks is empty: leave it out for a key that works from anywhere")
	}
	for _, text := range networks {
		network, ok := auth.ParseNetwork(text)
		if !ok {
			return key, query.BadInput("%q is not an address, or a range such as 10.0.0.0/8", text)
		}
		key.Networks = append(key.Networks, network)
	}
	return key, nil
}

func (r mutations) QisChangeKey(
	ctx context.Context, name, role string, claims *model.JSON, networks []string, expires *time.Time, revision *string,
) (*graph.QisKey, error) {
	key, err := keyFrom(name, role, claims, networks, expires)
	if err != nil {
		return nil, err
	}
	key, err = r.Auth.ChangeKey(ctx, key, revision)
	if err != nil {
		return nil, err
	}
	return keyOf(key), nil
}

func (r mutations) QisCreateKey(ctx context.Context, name, role string, claims *model.JSON, networks []string, expires *time.Time) (*graph.QisNewKey, error) {
	key, err := keyFrom(name, role, claims, networks, expires)
	if err != nil {
		return nil, err
	}
	key, secret, err := r.Auth.CreateKey(ctx, key)
	if err != nil {
		return nil, err
	}
	return &graph.QisNewKey{Secret: secret, Key: keyOf(key)}, nil
}

func (r mutations) QisRotateKey(ctx context.Context, name string) (*graph.QisNewKey, error) {
	key, secret, err := r.Auth.RotateKey(ctx, name)
	if err != nil {
		return nil, err
	}
	return &graph.QisNewKey{Secret: secret, Key: keyOf(key)}, nil
}

func (r mutations) QisRevokeKey(ctx context.Context, name string) (*bool, error) {
	if err := r.Auth.RevokeKey(ctx, name); err != nil {
		return nil, err
	}
	return new(true), nil
}

func keyOf(key auth.Key) *graph.QisKey {
	return &graph.QisKey{
		Name: key.Name, Role: key.Role, Claims: model.JSON(key.Claims.String()), Networks: each(key.Networks, netip.Prefix.String),
		Expires: optional(key.Expires.UTC()), Declared: key.Place != "", Created: optional(key.Created.UTC()), Creator: optional(key.Creator),
		Revoked: optional(key.Revoked.UTC()), Revision: key.Revision(),
	}
}
