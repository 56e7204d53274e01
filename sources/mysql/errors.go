package mysql

import (
	"context"
	"errors"

	"github.com/go-sql-driver/mysql"

	"qis/sources"
)

const (
	errDatabaseDenied = 1044
	errNoDatabase     = 1049
	errNoColumn       = 1054
	errTableDenied    = 1142
	errColumnDenied   = 1143
	errNoTable        = 1146
	errLockWait       = 1205
	errDeadlock       = 1213
)

// failures classifies by error number. The rest go by the class of their SQLSTATE.
var failures = map[uint16]sources.Failure{
	errNoDatabase:     sources.Drift,
	errNoColumn:       sources.Drift,
	errNoTable:        sources.Drift,
	errDeadlock:       sources.Drift, // which a reader can have only with a migration
	1356:              sources.Drift, // a view names what is gone
	1412:              sources.Drift, // the table's definition has changed
	errDatabaseDenied: sources.Denied,
	errTableDenied:    sources.Denied,
	errColumnDenied:   sources.Denied,
	1370:              sources.Denied,      // a view's routine
	1226:              sources.Unavailable, // the account's quota
	1038:              sources.Invalid,     // out of sort memory
	1116:              sources.Invalid,     // too many tables
	1117:              sources.Invalid,     // too many columns
	1267:              sources.Invalid,     // collations that clash, or text that a column's character set lacks
	1270:              sources.Invalid,
	1271:              sources.Invalid,
	1436:              sources.Invalid, // nested too deep
	1473:              sources.Invalid,
	3854:              sources.Invalid, // text that a character set lacks
	3988:              sources.Invalid,
}

// numberOf is the server's number for an error, or 0 if the error is not the server's.
func numberOf(err error) uint16 {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return refusal.Number
	}
	return 0
}

func classify(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case sources.FailureOf(err) != 0:
		return err
	case numberOf(err) == errLockWait && sources.IsImpatient(ctx):
		return sources.Locked.Wrap(err)
	case errors.Is(err, mysql.ErrPktTooLarge):
		return sources.Invalid.Errorf("the statement, with its values, is larger than the server's max_allowed_packet")
	}
	return failureOf(err).Wrap(err)
}

func failureOf(err error) sources.Failure {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return sources.Unavailable
	}
	if failure, ok := failures[refusal.Number]; ok {
		return failure
	}
	switch string(refusal.SQLState[:2]) {
	case "21", "22", "42", "45":
		return sources.Invalid
	}
	return sources.Unavailable
}
