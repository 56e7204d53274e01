// Package boards keeps pages of tables, charts and figures over the stored results of continual queries.
// Showing a board asks no source, so it costs the same for any number of viewers.
package boards

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"qis/internal/engine/access"
	"qis/internal/service/continual"
	"qis/internal/store"
	"qis/query"
)

const (
	mostOwned      = 100
	mostPanels     = 50
	mostTitleRunes = 200
	mostSavedBytes = 128 << 10
)

// Board is a saved page. Its tags, like all in this package, are a stored format.
type Board struct {
	ID     string          `json:"id"`
	Title  string          `json:"title"`
	Panels []Panel         `json:"panels"`
	Owner  continual.Owner `json:"owner"`
	// Revision rises with each save.
	Revision int       `json:"revision"`
	Saved    time.Time `json:"saved"`
	// Authors holds the owner of each query that the panels read, so that nobody who later takes its name gets on the board.
	Authors map[string]string `json:"authors,omitempty"`
	// Token is the secret of its link, while it is shared.
	Token string `json:"token,omitempty"`
}

// Service is the boards of one catalog. It is safe for concurrent use.
type Service struct {
	boards    *store.Mirror[Board]
	continual *continual.Service
	drawings  drawings
}

// Open follows what any replica saves, until the continual queries are closed.
func Open(catalogs *store.Store, queries *continual.Service) *Service {
	s := &Service{boards: store.MirrorOf[Board](catalogs, records), continual: queries}
	queries.Alongside(func(life context.Context) { s.boards.Watch(life, s.boards.Refresh) })
	return s
}

var errChanged = query.Errorf(query.Conflict, "the board has been changed since you read it")

func unknown(id string) error { return query.BadInput("you have no board with the id %q", id) }

// belongsTo takes nil for no board.
func (b *Board) belongsTo(caller *access.Caller) bool {
	return b != nil && (caller.Name == b.Owner.Name || caller.Role == access.Admin)
}

// List gives the caller's boards by title, or for an admin everyone's.
func (s *Service) List(ctx context.Context) (views []*View, _ error) {
	err := cmp.Or(s.boards.Refresh(ctx), s.continual.Refresh(ctx))
	for _, b := range s.boards.Now().Values {
		if b.belongsTo(access.CallerOf(ctx)) {
			views = append(views, s.viewFor(ctx, b))
		}
	}
	slices.SortFunc(views, func(a, b *View) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)), cmp.Compare(a.ID, b.ID))
	})
	return views, err
}

// Get gives a board, or nil if the caller has none of that id.
func (s *Service) Get(ctx context.Context, id string) (*View, error) {
	if err := cmp.Or(s.boards.Refresh(ctx), s.continual.Refresh(ctx)); err != nil {
		return nil, err
	}
	return s.peek(ctx, id), nil
}

func (s *Service) peek(ctx context.Context, id string) *View {
	if b := s.boards.Now().Values[id]; b.belongsTo(access.CallerOf(ctx)) {
		return s.viewFor(ctx, b)
	}
	return nil
}

// Edit is a change to a board, or with no ID a new one. What is nil stays as it is.
type Edit struct {
	ID     string
	Title  *string
	Panels *[]Panel
	// Revision is the one that the change was made to, or 0 for any.
	Revision int
}

// Save makes a change. A panel that it leaves alone may be broken, so that one fault does not block the mending of another.
func (s *Service) Save(ctx context.Context, edit Edit) (*View, error) {
	b, err := s.start(ctx, edit.ID)
	if err != nil {
		return nil, err
	}
	old := *b
	if edit.ID != "" && cmp.Or(edit.Revision, old.Revision) != old.Revision {
		return nil, errChanged
	}
	if edit.Title != nil {
		b.Title = strings.TrimSpace(*edit.Title)
	}
	if edit.Panels != nil {
		b.Panels = *edit.Panels
	}
	if err := b.check(); err != nil {
		return nil, err
	}
	if err := s.vetPanels(ctx, b, &old); err != nil {
		return nil, err
	}
	b.Revision, b.Saved = old.Revision+1, time.Now().UTC()
	err = s.boards.Change(ctx, b.ID, func(stored *Board, _ *store.Writes) (*Board, error) {
		switch {
		case edit.ID == "":
		case stored == nil:
			return nil, unknown(b.ID)
		case stored.Revision != old.Revision:
			return nil, errChanged
		default:
			b.Token = stored.Token
		}
		if b.Token != "" {
			// Whoever holds the link will see the change.
			if err := s.continual.Require(ctx, access.Sharing); err != nil {
				return nil, err
			}
		}
		return b, nil
	})
	if err != nil {
		return nil, err
	}
	return s.viewFor(ctx, b), nil
}

// start gives a copy of a board to change, or for no id an empty one.
func (s *Service) start(ctx context.Context, id string) (*Board, error) {
	caller := access.CallerOf(ctx)
	if err := cmp.Or(continual.MayOwn(caller), s.continual.Require(ctx, access.Boards), s.boards.Refresh(ctx)); err != nil {
		return nil, err
	}
	all := s.boards.Now().Values
	if id != "" {
		if !all[id].belongsTo(caller) {
			return nil, unknown(id)
		}
		b := *all[id]
		b.renewOwner(caller)
		return &b, nil
	}
	owned := 0
	for _, b := range all {
		if b.Owner.Name == caller.Name {
			owned++
		}
	}
	if owned >= mostOwned && caller.Role != access.Admin {
		return nil, query.Errorf(query.LimitExceeded, "you have %d boards, which is the most: delete one", owned)
	}
	return &Board{ID: strings.ToLower(rand.Text()[:12]), Owner: continual.OwnerOf(caller)}, nil
}

// renewOwner is needed since a token tells of its subject's rights only while it is shown.
func (b *Board) renewOwner(caller *access.Caller) {
	if caller.Name == b.Owner.Name {
		b.Owner = continual.OwnerOf(caller)
	}
}

func (b *Board) check() error {
	text, _ := json.Marshal(b.Panels) // it holds only text and Booleans
	switch {
	case b.Title == "" || len([]rune(b.Title)) > mostTitleRunes:
		return query.BadInput("give the board a title, of up to %d characters", mostTitleRunes)
	case len(b.Panels) > mostPanels:
		return query.Errorf(query.LimitExceeded, "a board may have %d panels, not %d", mostPanels, len(b.Panels))
	case len(text) > mostSavedBytes:
		return query.Errorf(query.LimitExceeded, "the panels have %d kB, and may have %d kB", len(text)>>10, mostSavedBytes>>10)
	}
	return checkPanels(b.Panels)
}

// Delete removes a board, and with it its link. Its continual queries stay.
func (s *Service) Delete(ctx context.Context, id string) error {
	defer s.drawings.forget(id)
	return s.change(ctx, id, func(*Board) *Board { return nil })
}

// change replaces one of the caller's boards.
func (s *Service) change(ctx context.Context, id string, replace func(*Board) *Board) error {
	if err := s.boards.Refresh(ctx); err != nil || s.boards.Now().Values[id] == nil {
		return cmp.Or(err, unknown(id))
	}
	return s.boards.Change(ctx, id, func(b *Board, _ *store.Writes) (*Board, error) {
		if !b.belongsTo(access.CallerOf(ctx)) {
			return nil, unknown(id)
		}
		return replace(b), nil
	})
}
