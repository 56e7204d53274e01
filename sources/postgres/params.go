package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

func (r *run) appendParams(params [][]byte) [][]byte {
	for _, binding := range r.sql.Bindings {
		params = append(params, r.param(binding))
	}
	return params
}

func (r *run) param(binding sqlgen.Binding) []byte {
	arg := binding.Arg(0, r.args)
	var change func(scalar.Value) scalar.Value
	switch {
	case binding.Labels != nil:
		change = func(v scalar.Value) scalar.Value { return labelOrNull(v, binding.Labels) }
	case r.asBytes && binding.As == nil && binding.Parts[0].Type().Is(catalog.String):
		change = bytesOf
	}
	if change != nil {
		arg = query.Arg{Value: change(arg.Value), Set: query.Map(arg.Set, change)}
	}
	if binding.IsSet {
		return scalar.AppendList(nil, arg.Set)
	}
	return arg.Value
}

// labelOrNull keeps the key of a join from failing a statement just because it is no label.
func labelOrNull(v scalar.Value, labels map[string]bool) scalar.Value {
	if !labels[string(v)] {
		return nil
	}
	return v
}

func bytesOf(v scalar.Value) scalar.Value {
	if v == nil {
		return nil
	}
	return scalar.AppendBytes(nil, v)
}

// fromBytes starts a text parameter that is sent as bytes.
const fromBytes = "convert_from("

// toBytes is a text in UTF-8. A parameter stays as it was sent, since the database may have no form for it.
func toBytes(sql string) string {
	if inner, ok := strings.CutPrefix(sql, fromBytes); ok && sqlgen.IsParameter(strings.TrimSuffix(inner, "::bytea, 'UTF8')")) {
		return strings.TrimSuffix(inner, ", 'UTF8')")
	}
	return "convert_to(" + sql + ", 'UTF8')"
}

// recover looks among the parameters for the cause of a failure that came before any row.
func (r *run) recover(ctx context.Context, failure error) error {
	const untranslatable = "22P05"
	refusal, refused := errors.AsType[*pgconn.PgError](failure)
	switch {
	case !refused, slices.Contains([]sources.Failure{sources.Drift, sources.Denied, sources.Locked}, sources.FailureOf(failure)):
		return failure
	case refusal.Code == untranslatable && r.statement.asBytes != nil:
		return r.runAsBytes(ctx, failure)
	}
	for _, binding := range r.sql.Bindings {
		// A label that the server refuses may have just been renamed.
		if binding.As != nil && binding.As.Native() && !r.fits(ctx, binding) {
			// The value is not quoted, since it may be that of a stored query or a rule.
			return &query.Error{Code: query.BadUserInput, Message: "a value to compare with is not a valid " + binding.As.ComparedAs, Cause: refusal}
		}
	}
	return failure
}

func (r *run) runAsBytes(ctx context.Context, failure error) error {
	sql, err := r.statement.asBytes()
	if err != nil {
		return failure
	}
	r.sql = sql
	r.kept = false
	r.asBytes = true
	return r.statement.connector.use(ctx, func(s *session) error { return r.on(ctx, s) })
}

// fits reports whether the server reads a parameter as its native type, or cannot be asked.
func (r *run) fits(ctx context.Context, binding sqlgen.Binding) bool {
	native := r.statement.natives[binding.As.ComparedAs]
	sql := native.typed("$1")
	if binding.IsSet {
		sql = native.array("$1")
	}
	fits := true
	_ = r.statement.connector.use(ctx, func(s *session) error {
		err := s.each(ctx, "SELECT "+sql, [][]byte{r.param(binding)}, func(row) {})
		_, refused := errors.AsType[*pgconn.PgError](err)
		fits = !refused || s.conn.IsClosed()
		return err
	})
	return fits
}
