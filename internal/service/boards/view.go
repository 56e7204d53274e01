package boards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"qis/internal/engine/access"
	"qis/internal/service/continual"
	"qis/query"
)

// View is a board with the continual queries behind it, as one viewer finds them at one moment.
type View struct {
	*Board
	// Link is the board's token, if the viewer may pass it on.
	Link string

	service *Service
	// queries lacks those that the viewer may not see. With denied set, it is empty.
	queries map[string]*continual.Query
	denied  error
	// guest hides the text of errors and notices, which is written for the owner.
	guest bool
}

// viewFor shows the owner what they may see themselves, and an admin what the owner's guests do.
func (s *Service) viewFor(ctx context.Context, b *Board) *View {
	caller := access.CallerOf(ctx)
	v := s.view(ctx, b, caller.Name != b.Owner.Name)
	// The link shows what the login that last saved the board may see, which can be more than this one may.
	if caller.Role == access.Admin || s.continual.HasRightsOf(caller, b.Owner) {
		v.Link = b.Token
	}
	return v
}

func (s *Service) view(ctx context.Context, b *Board, asOwner bool) *View {
	v := &View{Board: b, service: s, queries: map[string]*continual.Query{}}
	if asOwner {
		owner, err := s.continual.RightsOf(b.Owner)
		if err != nil {
			v.denied = err
			return v
		}
		ctx = access.With(ctx, owner)
	}
	for _, p := range b.Panels {
		if p.Query == "" {
			continue
		}
		if q := s.continual.PeekOwned(ctx, p.Query, b.Authors[p.Query]); q != nil {
			v.queries[p.Query] = q
		}
	}
	return v
}

// stamp is equal for two views of a board only if their contents are.
func (v *View) stamp() string {
	var stamp strings.Builder
	fmt.Fprint(&stamp, v.Revision, v.guest, v.denied)
	for _, p := range v.Panels {
		if q := v.queries[p.Query]; q != nil {
			fmt.Fprint(&stamp, "\n", p.Name, q.ID, v.standingOf(q))
			if q.Latest != nil {
				fmt.Fprint(&stamp, " ", q.Latest.Result)
			}
		}
	}
	return stamp.String()
}

// drawings keeps each board's last contents, since all its viewers ask for the same at the same moment.
type drawings struct{ last sync.Map }

type drawingKey struct {
	board string
	guest bool
}

type drawing struct {
	sync.Mutex
	stamp    string
	contents []Content
}

func (d *drawings) forget(id string) {
	d.last.Delete(drawingKey{id, false})
	d.last.Delete(drawingKey{id, true})
}

// Contents gives what each panel shows. They are shared, and must not be changed.
func (v *View) Contents(ctx context.Context) ([]Content, error) {
	entry, _ := v.service.drawings.last.LoadOrStore(drawingKey{v.ID, v.guest}, &drawing{})
	last := entry.(*drawing)
	last.Lock()
	defer last.Unlock()
	if stamp := v.stamp(); last.stamp != stamp {
		contents, err := v.draw(ctx)
		if err != nil {
			return nil, err
		}
		last.stamp, last.contents = stamp, contents
	}
	return last.contents, nil
}

// Preview gives what panels would show the caller, and saves nothing.
func (s *Service) Preview(ctx context.Context, panels []Panel) ([]Content, error) {
	b := &Board{Title: "preview", Panels: panels}
	if err := cmp.Or(s.continual.Require(ctx, access.Boards), b.check(), s.continual.Refresh(ctx)); err != nil {
		return nil, err
	}
	return s.view(ctx, b, false).draw(ctx)
}

// vetPanels refuses a mistake in a new or changed panel, or one that a change brings about, and records the board's authors.
func (s *Service) vetPanels(ctx context.Context, b, old *Board) error {
	if err := s.continual.Refresh(ctx); err != nil {
		return err
	}
	before, err := s.viewFor(ctx, old).draw(ctx)
	if err != nil {
		return err
	}
	// placeOf is where the old board has a panel just as it is now, or -1.
	placeOf := func(p Panel) int {
		return slices.IndexFunc(old.Panels, func(was Panel) bool {
			return reflect.DeepEqual(was, p) && len(was.reads(old.Panels)) == len(p.reads(b.Panels))
		})
	}
	b.Authors = map[string]string{}
	for _, p := range b.Panels {
		// A name goes to another owner's query only when the one that it meant is gone, and a panel is made with it anew.
		author, pinned := old.Authors[p.Query]
		chosenAnew := slices.ContainsFunc(b.Panels, func(o Panel) bool { return o.Query == p.Query && placeOf(o) < 0 })
		if pinned && (!chosenAnew || s.continual.PeekOwned(ctx, p.Query, author) != nil) {
			b.Authors[p.Query] = author
		}
	}
	v := s.viewFor(ctx, b)
	contents, err := v.draw(ctx)
	if err != nil {
		return err
	}
	for i, p := range b.Panels {
		place := placeOf(p)
		wasBroken := place >= 0 && before[place].Err != nil
		if coded, ok := errors.AsType[*query.Error](contents[i].Err); ok && coded.Code != query.DataError && !wasBroken {
			return query.BadInput("%s: %s", p.Label(), coded.Message)
		}
	}
	for name, q := range v.queries {
		b.Authors[name] = q.Owner.Name
	}
	return nil
}
