package gateway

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

// usedElements remembers, for good, which tables and columns requests have used. Use is noted
// when a request is planned, so one whose plan is cached pays nothing.
type usedElements struct {
	mutex sync.RWMutex
	// stored holds each id that this process knows to be used, and says whether the store has it yet.
	stored map[catalog.ID]bool
	// since is the catalog version, and the time, at which any replica began to record.
	since catalog.Stamp
}

func usedRecords(s *store.Store) store.Records[bool] { return store.RecordsOf[bool](s, "used element") }

func recordName(id catalog.ID) string { return strconv.FormatInt(int64(id), 10) }

// start finds when recording began, which for a catalog that has no such record is now.
func (u *usedElements) start(ctx context.Context, s *store.Store, latest *catalog.Catalog) error {
	const name = "since"
	records := store.RecordsOf[catalog.Stamp](s, "record of use")
	u.stored = map[catalog.ID]bool{}
	record, err := records.Get(ctx, name)
	u.since = record.Value
	if err != nil || record.Revision != 0 {
		return err
	}
	return records.Update(ctx, name, func(old *catalog.Stamp) (*catalog.Stamp, error) {
		u.since = *cmp.Or(old, &catalog.Stamp{Version: latest.Version, At: time.Now().UTC()})
		return &u.since, nil
	})
}

// note does nothing unless start has been called.
func (u *usedElements) note(uses []repair.Use) {
	for _, use := range uses {
		u.noteID(use.Table.ID)
		if use.Column != nil {
			u.noteID(use.Column.ID)
		}
	}
}

func (u *usedElements) noteID(id catalog.ID) {
	if u.stored == nil || u.knows(id) {
		return
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if _, known := u.stored[id]; !known {
		u.stored[id] = false
	}
}

func (u *usedElements) knows(id catalog.ID) bool {
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	_, known := u.stored[id]
	return known
}

// has also asks the store, for what other replicas and earlier runs have seen.
func (u *usedElements) has(ctx context.Context, s *store.Store, id catalog.ID) (bool, error) {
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
func (u *usedElements) flush(ctx context.Context, s *store.Store) error {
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

func (u *usedElements) unstored() (ids []catalog.ID) {
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	for id, stored := range u.stored {
		if !stored {
			ids = append(ids, id)
		}
	}
	return ids
}

func (u *usedElements) markStored(ids []catalog.ID) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for _, id := range ids {
		u.stored[id] = true
	}
}
