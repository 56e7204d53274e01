package usage

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"qis/catalog"
	"qis/internal/store"
	"qis/versioning/repair"
)

// Elements remembers, for good, which tables and columns requests have used. Use is noted
// when a request is planned, so one whose plan is cached pays nothing.
type Elements struct {
	mutex sync.RWMutex
	// stored holds each id that this process knows to be used, and says whether the store has it yet.
	stored map[catalog.ID]bool
	// Since is the catalog version, and the time, at which any replica began to record.
	Since catalog.Stamp
}

func usedRecords(s *store.Store) store.Records[bool] { return store.RecordsOf[bool](s, "used element") }

func recordName(id catalog.ID) string { return strconv.FormatInt(int64(id), 10) }

// start finds when recording began, which for a catalog that has no such record is now.
func (u *Elements) start(ctx context.Context, s *store.Store) error {
	const name = "since"
	records := store.RecordsOf[catalog.Stamp](s, "record of use")
	u.stored = map[catalog.ID]bool{}
	record, err := records.Get(ctx, name)
	u.Since = record.Value
	if err != nil || record.Revision != 0 {
		return err
	}
	latest, err := s.LatestVersion(ctx)
	if err != nil {
		return err
	}
	return records.Update(ctx, name, func(old *catalog.Stamp) (*catalog.Stamp, error) {
		u.Since = *cmp.Or(old, &catalog.Stamp{Version: latest, At: time.Now().UTC()})
		return &u.Since, nil
	})
}

// Note records the uses of a request.
func (u *Elements) Note(uses []repair.Use) {
	for _, use := range uses {
		u.noteID(use.Table.ID)
		if use.Column != nil {
			u.noteID(use.Column.ID)
		}
	}
}

func (u *Elements) noteID(id catalog.ID) {
	if u.stored == nil || u.knows(id) {
		return
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if _, known := u.stored[id]; !known {
		u.stored[id] = false
	}
}

func (u *Elements) knows(id catalog.ID) bool {
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	_, known := u.stored[id]
	return known
}

// Has reports whether an element has been used. It also asks the store, for what other replicas and earlier runs have seen.
func (u *Elements) Has(ctx context.Context, s *store.Store, id catalog.ID) (bool, error) {
	if u.knows(id) {
		return true, nil
	}
	record, err := usedRecords(s).Get(ctx, recordName(id))
	if record.Value {
		u.markStored([]catalog.ID{id})
	}
	return record.Value, err
}

// flush stores the new ids, or keeps them for the next time.
func (u *Elements) flush(ctx context.Context, s *store.Store) error {
	ids := u.unstored()
	if len(ids) == 0 {
		return nil
	}
	records := map[string]*bool{}
	for _, id := range ids {
		records[recordName(id)] = new(true)
	}
	err := usedRecords(s).Set(ctx, records)
	if err == nil {
		u.markStored(ids)
	}
	return err
}

func (u *Elements) unstored() (ids []catalog.ID) {
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	for id, stored := range u.stored {
		if !stored {
			ids = append(ids, id)
		}
	}
	return ids
}

func (u *Elements) markStored(ids []catalog.ID) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for _, id := range ids {
		u.stored[id] = true
	}
}
