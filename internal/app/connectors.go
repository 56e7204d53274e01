package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/sources"
	"qis/sources/graphql"
	"qis/sources/mysql"
	"qis/sources/postgres"
	"qis/sources/remote"
	"qis/sources/sqlite"
	"qis/sources/trino"
	"qis/versioning"
)

type sourceKind string

const (
	kindPostgres sourceKind = "a PostgreSQL database"
	kindMySQL    sourceKind = "a MySQL database"
	kindTrino    sourceKind = "a Trino server"
	kindSQLite   sourceKind = "a SQLite database"
	kindRemote   sourceKind = "a source server"
	kindService  sourceKind = "a GraphQL service"
	kindREST     sourceKind = "a REST service"
	kindFiles    sourceKind = "a data file or a folder"
)

// connectorMaker is the one place that names the connectors.
type connectorMaker struct {
	Mode
	links []versioning.Link
	// cache is the folder where data files are kept loaded, or empty for none.
	cache string
	// forecasting lets a service be given by its schema alone.
	forecasting bool
}

func (m connectorMaker) source(declared config.Source) (gateway.Source, error) {
	connector, err := m.connectPivoted(declared)
	return gateway.Source{Name: declared.Name, Connector: connector, Options: declared.Options, Limits: declared.Limits, ByRole: len(declared.RoleKeys) > 0}, err
}

func (m connectorMaker) connect(source config.Source) (sources.Connector, error) {
	kind, err := kindOf(source.URL)
	switch {
	case err != nil:
		return nil, err
	case kind != kindService && (source.Forward != nil || source.Subscriptions != ""):
		return nil, fmt.Errorf("forward and subscriptions are for GraphQL services, and this is %s", kind)
	case kind != kindService && kind != kindREST && source.Headers != nil:
		return nil, fmt.Errorf("headers is for GraphQL and REST services, and this is %s", kind)
	case kind != kindREST && len(source.RESTKeys) > 0:
		return nil, fmt.Errorf("%s is for REST services, and this is %s", source.RESTKeys[0], kind)
	case kind != kindFiles && len(source.FileKeys) > 0:
		return nil, fmt.Errorf("%s is for data files, and this is %s", source.FileKeys[0], kind)
	case kind != kindRemote && (source.Key != "" || source.RoleKeys != nil):
		return nil, fmt.Errorf("key and role_keys are for source servers, and this is %s; the keys of tables go under keys", kind)
	case kind == kindService:
		return m.connectService(source)
	case kind == kindREST:
		return connectREST(source)
	case kind == kindMySQL:
		return mysql.New(source.URL, source.Schemas)
	case kind == kindTrino:
		return trino.New(source.URL, source.Schemas)
	case kind != kindPostgres && len(source.Schemas) > 0:
		return nil, fmt.Errorf("schemas is for database servers, and this is %s", kind)
	case kind == kindPostgres:
		return postgres.New(source.URL, source.Schemas)
	case kind == kindRemote:
		return connectRemote(source)
	case kind == kindSQLite:
		return sqlite.New(source.URL), nil
	}
	return m.connectFiles(source)
}

func kindOf(location string) (sourceKind, error) {
	if !config.IsURL(location) {
		if graphql.IsFile(location) {
			return kindService, nil
		}
		if isSQLite(location) {
			return kindSQLite, nil
		}
		return kindFiles, nil
	}
	scheme, rest, _ := strings.Cut(location, ":")
	switch {
	case scheme == "qis+http", scheme == "qis+https":
		return kindRemote, nil
	case scheme == graphql.Scheme+"http", scheme == graphql.Scheme+"https":
		return kindService, nil
	case config.IsREST(location):
		return kindREST, nil
	case scheme == "trino":
		return kindTrino, nil
	case config.IsAddress(location):
		return kindFiles, nil
	case scheme == "mysql", scheme == "mariadb":
		return kindMySQL, nil
	case scheme != "postgres" && scheme != "postgresql":
		return "", fmt.Errorf("unknown URL scheme %q: use postgres://, mysql://, trino://, https://, graphql+https://, rest+https://, qis+https://, or the plain path of a SQLite file, a data file or a folder", scheme)
	case !strings.HasPrefix(rest, "//"):
		return "", fmt.Errorf("the URL must start with %s://", scheme)
	}
	return kindPostgres, nil
}

// isSQLite goes by the extension too, for a file that is empty or missing now.
func isSQLite(path string) bool {
	const magic = "SQLite format 3\x00"
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return false
	}
	if slices.Contains([]string{".db", ".db3", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	header := make([]byte, len(magic))
	_, err = io.ReadFull(file, header)
	return err == nil && string(header) == magic
}

func connectRemote(source config.Source) (sources.Connector, error) {
	roleOf := func(ctx context.Context) string { return access.CallerOf(ctx).Role }
	return remote.New(source.URL, remote.Options{Key: source.Key, RoleKeys: source.RoleKeys, RoleOf: roleOf})
}

func (m connectorMaker) connectService(source config.Source) (sources.Connector, error) {
	o := source.Options
	if o.Export != nil || o.Keys != nil || o.Names != nil || o.Types != nil || o.AllNullable || o.CodePoint || source.Schemas != nil || !source.EAV.Empty() {
		return nil, errors.New("export, keys, names, types, nullable, collation, schemas and eav are for sources of tables, and this is a GraphQL service")
	}
	options := graphql.Options{Headers: source.Headers, Forward: source.Forward, Subscriptions: source.Subscriptions, SchemaOnly: m.forecasting}
	return graphql.New(source.URL, options)
}
