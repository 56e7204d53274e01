package publisher

import (
	"context"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/store"
)

const exportChangeRecord = "last"

// ExportChange is when the exports last changed. What qis has recorded since was made under them. Its JSON is a stored format.
type ExportChange struct {
	Digest  string    `json:"digest"`
	Version int       `json:"version"`
	At      time.Time `json:"at"`
}

func (p *Publisher) exportChanges() store.Records[ExportChange] {
	return store.RecordsOf[ExportChange](p.config.Store, "export change")
}

// lastExportChange is the stored one, or the present moment if that is of other exports than a catalog has.
func (p *Publisher) lastExportChange(ctx context.Context, c *catalog.Catalog) (change ExportChange, stored bool, _ error) {
	digest := access.ExportsDigest(c)
	record, err := p.exportChanges().Get(ctx, exportChangeRecord)
	if err == nil && record.Value.Digest == digest {
		return record.Value, true, nil
	}
	if err == nil && record.Revision == 0 && !hasExport(c) {
		return ExportChange{}, true, nil
	}
	return ExportChange{Digest: digest, Version: c.Version, At: time.Now().UTC()}, false, err
}

// noteExportChange follows each change of configuration. If it fails, more is withheld than need be, until the next.
func (p *Publisher) noteExportChange(ctx context.Context) {
	if p.config.Ephemeral {
		return
	}
	change, stored, err := p.lastExportChange(ctx, p.Current().Catalog)
	if err == nil && !stored {
		err = p.exportChanges().Set(ctx, map[string]*ExportChange{exportChangeRecord: &change})
	}
	if err != nil {
		p.config.Log.Warn("the time at which the exports changed cannot be stored", "error", err)
	}
}

// LastExportChange is the zero value for a catalog with no export. While the store is down, it is the present moment.
func (p *Publisher) LastExportChange(ctx context.Context, c *catalog.Catalog) (change ExportChange) {
	if hasExport(c) {
		change, _, _ = p.lastExportChange(ctx, c)
	}
	return change
}

func hasExport(c *catalog.Catalog) bool {
	return slices.ContainsFunc(c.Sources, func(source *catalog.Source) bool { return source.Export != nil })
}
