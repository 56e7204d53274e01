package app

import (
	"context"
	"errors"

	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/sources"
	"qis/sources/postgres"
)

// WithPrograms gives a connector the routines, native queries and settings that qis.yaml has for its source.
func WithPrograms(connector sources.Connector, source config.Source) error {
	database, isPostgres := connector.(*postgres.Connector)
	switch {
	case isPostgres:
		claimsOf := func(ctx context.Context) []byte { return access.CallerOf(ctx).ClaimsJSON() }
		database.Configure(postgres.Settings{ClaimsSetting: source.ClaimsSetting, ClaimsOf: claimsOf, Finite: source.Finite})
	case source.ClaimsSetting != "" || source.Finite:
		return errors.New("claims_setting and finite are for PostgreSQL databases")
	}

	if source.Programs.Routines == nil && source.Programs.Natives == nil {
		return nil
	}
	programmable, ok := connector.(sources.Programmable)
	if !ok {
		return errors.New("routines and native queries are for PostgreSQL, MySQL and SQLite databases")
	}
	return programmable.Serve(source.Programs)
}

func (m connectorMaker) connectWithPrograms(source config.Source) (sources.Connector, error) {
	connector, err := m.connect(source)
	if err != nil {
		return nil, err
	}
	return connector, WithPrograms(connector, source)
}
