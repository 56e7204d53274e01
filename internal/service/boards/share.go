package boards

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"iter"
	"strings"
	"time"

	"qis/internal/engine/access"
	"qis/query"
)

// A token is tokenPrefix, the board's id, "_" and a secret.
const tokenPrefix = "board_"

// recheck is how soon a stream notices that the rights behind it have changed, which sends no word.
const recheck = time.Second

var errNotShared = query.Errorf(query.Forbidden, "this link does not work: it is incomplete or has expired, or the board is no longer shared")

// Share gives a board a token, unless it has one. The link then rests on the login that its owner has now.
func (s *Service) Share(ctx context.Context, id string) (*View, error) {
	if err := s.continual.Require(ctx, access.Sharing); err != nil {
		return nil, err
	}
	err := s.change(ctx, id, func(b *Board) *Board {
		b.renewOwner(access.CallerOf(ctx))
		b.Token = cmp.Or(b.Token, tokenPrefix+b.ID+"_"+rand.Text())
		return b
	})
	return s.peek(ctx, id), err
}

// Revoke ends a board's token for good, and the streams that use it.
func (s *Service) Revoke(ctx context.Context, id string) (*View, error) {
	err := s.change(ctx, id, func(b *Board) *Board {
		b.Token = ""
		return b
	})
	return s.peek(ctx, id), err
}

// Shared gives the board that a token stands for, with nothing of what it is made from.
func (s *Service) Shared(ctx context.Context, token string) (*View, error) {
	if err := cmp.Or(s.boards.Refresh(ctx), s.continual.Refresh(ctx)); err != nil {
		return nil, err
	}
	if v := s.peekShared(ctx, token); v != nil {
		return v, nil
	}
	return nil, errNotShared
}

func (s *Service) peekShared(ctx context.Context, token string) *View {
	id, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	b := s.boards.Now().Values[id]
	if b == nil || b.Token == "" || subtle.ConstantTimeCompare([]byte(b.Token), []byte(token)) != 1 {
		return nil
	}
	if s.continual.CheckToken(b.Owner) != nil {
		return nil
	}
	v := s.view(ctx, b, true)
	v.guest = true
	if v.denied != nil {
		return nil
	}
	return v
}

// Guest logs in whoever holds a token, or gives nil for any other secret.
func (s *Service) Guest(ctx context.Context, token string) *access.Caller {
	if !strings.HasPrefix(token, tokenPrefix) {
		return nil
	}
	_ = s.boards.Refresh(ctx) // while the catalog is down, the links that are known go on working
	if v := s.peekShared(ctx, token); v != nil {
		return &access.Caller{Name: "guest:" + v.ID, Role: access.Guest}
	}
	return nil
}

// Follow gives one of the caller's boards at once and at each change, until it is deleted.
func (s *Service) Follow(ctx context.Context, id string) (iter.Seq[*View], error) {
	if first, err := s.Get(ctx, id); first == nil {
		return nil, cmp.Or(err, unknown(id))
	}
	return s.follow(ctx, func() *View { return s.peek(ctx, id) }), nil
}

// FollowShared is Follow for a token, and ends when that is revoked.
func (s *Service) FollowShared(ctx context.Context, token string) (iter.Seq[*View], error) {
	_, err := s.Shared(ctx, token)
	return s.follow(ctx, func() *View { return s.peekShared(ctx, token) }), err
}

// follow waits for no follower: a slow one skips states.
func (s *Service) follow(ctx context.Context, look func() *View) iter.Seq[*View] {
	return func(yield func(*View) bool) {
		for sent := ""; ; {
			edited, ran := s.boards.Now().Stale, s.continual.Changed()
			v := look()
			if v == nil {
				return
			}
			if stamp := v.Link + v.stamp(); stamp != sent {
				// Contents that cannot be loaded now are tried again, so as not to put an error in place of a page.
				_, err := v.Contents(ctx)
				if (err == nil || sent == "") && !yield(v) {
					return
				}
				if sent = stamp; err != nil {
					sent = "nothing"
				}
			}
			select {
			case <-ctx.Done():
				return
			case <-edited:
			case <-ran:
			case <-time.After(recheck):
			}
		}
	}
}
