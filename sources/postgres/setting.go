package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/query/scalar"
	"qis/sources"
)

// Settings are what qis.yaml can say of a PostgreSQL source beside its URL and schemas.
type Settings struct {
	// ClaimsSetting, unless it is empty, names the setting that holds the caller's claims in each transaction.
	ClaimsSetting string
	ClaimsOf      sources.ClaimsOf
	// Finite promises that no number or time is NaN or infinite.
	Finite bool
}

// Configure must be called before the first capture.
func (c *Connector) Configure(settings Settings) { c.settings = settings }

// setting is a value that a transaction starts with.
type setting struct {
	name  string
	value []byte
}

// transactionSettings are those for the work of a caller.
func (c *Connector) transactionSettings(ctx context.Context, readOnly bool) (settings []setting) {
	if name := c.settings.ClaimsSetting; name != "" {
		settings = append(settings, setting{name, c.settings.ClaimsOf(ctx)})
	}
	if readOnly {
		settings = append(settings, setting{"transaction_read_only", []byte("on")})
	}
	return settings
}

func (s setting) queue(batch *pgconn.Batch) {
	batch.ExecParams("SELECT set_config($1, $2, true)", [][]byte{scalar.Text(s.name), s.value}, nil, nil, nil)
}
