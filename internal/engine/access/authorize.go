package access

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// Authorized is a repaired selection in which every scan is under its rules. It is all that the planner takes.
type Authorized struct {
	root   *query.Object
	slots  *query.Slots
	report *repair.Report
	// claims are the arguments that follow the first args.
	args   int
	claims []claim
	// ruledBy is the role whose rules or denials shaped it, if any did.
	ruledBy string
}

// Tree gives the selection, its slots, and how many arguments it takes, those of claims too.
func (a *Authorized) Tree() (root *query.Object, slots *query.Slots, args int) {
	return a.root, a.slots, a.args + len(a.claims)
}

// Report is what repair found.
func (a *Authorized) Report() *repair.Report { return a.report }

// Args adds a caller's claims to the arguments of a request.
func (a *Authorized) Args(args []query.Arg, caller *Caller) ([]query.Arg, *query.Error) {
	if len(a.claims) == 0 {
		return args, nil
	}
	all := make([]query.Arg, a.args, a.args+len(a.claims))
	copy(all, args)
	for _, c := range a.claims {
		arg, ok := c.read(cmp.Or(caller, &Caller{}))
		if !ok {
			return nil, missing(c)
		}
		all = append(all, arg)
	}
	return all, nil
}

// AppendKey extends the key of a cached result, so that callers share it only if they would get the same rows.
func (a *Authorized) AppendKey(key []byte, caller *Caller) []byte {
	if slices.ContainsFunc(a.report.Uses, func(use repair.Use) bool { return use.Source.ReadsClaims }) {
		key = append(append(key, 0), caller.ClaimsJSON()...)
	}
	if a.ruledBy == "" {
		return key
	}
	key = fmt.Appendf(key, "\x00%s\x00%v\x00", a.ruledBy, a.claims)
	return appendClaims(key, a.claims, caller)
}

// Authorize repairs a selection that takes some arguments, and puts each table that it reads under the rules of
// its source and of the role. A field that needs more than the role has gets an Err, whatever schema it was lowered by.
func (p *Policy) Authorize(root *query.Object, slots *query.Slots, args int) *Authorized {
	return p.authorizeWrite(nil, nil, root, slots, args)
}

// authorizeWrite is Authorize for a selection in which target reads the rows that some operations are to write, or has written.
// Those are also put under the rules for those operations. Which columns it may set is for Settable to say.
func (p *Policy) authorizeWrite(operations []query.WriteKind, target *query.Scan, root *query.Object, slots *query.Slots, args int) *Authorized {
	z := &authorizer{Policy: p, result: &Authorized{slots: slots, args: args}, operations: operations, target: target}
	z.result.root, z.result.report = sqltext.Repair(p.all.catalog, root, slots, z.guard)
	z.result.report.Uses = append(z.result.report.Uses, z.lost...)
	return z.result
}

// AuthorizeValues is Authorize for a selection over rows that are written out in it. It may read no table.
func AuthorizeValues(root *query.Object, slots *query.Slots, args int) *Authorized {
	return New(&catalog.Catalog{}, nil).Of(Guest).Authorize(root, slots, args)
}

// authorizer is the work on one selection.
type authorizer struct {
	*Policy
	result     *Authorized
	operations []query.WriteKind
	target     *query.Scan
	// lost is the tables that are denied for a change, and what their rules need. Their sources may mend those.
	lost []repair.Use
}

func forbidden(table placed, cause error) *query.Error {
	return &query.Error{Code: query.Forbidden, Element: table.table.Name.String(), Message: "the rows are denied", Cause: cause}
}

func missing(c claim) *query.Error {
	kind := c.of.String()
	if c.isSet {
		kind = "a list of " + kind
	}
	return query.Errorf(query.Forbidden, "the rows are denied: your role needs the claim %s, as %s, and your login has none", c.name, kind)
}

var errNotGranted = errors.New("it reads what is not exported, or not granted")

// exportGuard lets through what sources export.
func (z *authorizer) exportGuard(scan *query.Scan) ([]repair.Rule, *query.Error) {
	if scan.Field != nil {
		return nil, z.guardRootField(scan)
	}
	source, element := z.all.catalog.Table(scan.Table)
	if element == nil || source.Service != nil {
		return nil, &query.Error{Code: query.Forbidden, Message: "the rows are denied", Cause: errNotGranted}
	}
	table := placed{source, element}
	if source.Detached {
		return nil, nil // repair fails it
	}
	h := z.all.exports().of(table)
	if h == nil || element.Withheld || !readsOnly(scan, element, func(c *catalog.Column) bool { return !c.Withheld && h.hasColumn(c) }) {
		return nil, forbidden(table, errNotGranted)
	}
	if reason := firstReason(scan, element, h.bars); reason != nil {
		return nil, forbidden(table, reason)
	}
	return z.apply(nil, table, h.rules, h.denied, z.all.ExportReview(source.Name), nil)
}

// guard lets through what the role may read of that. Within a stored query or a view the role needs no
// right to a table, but a row rule that it has on the table holds there too.
func (z *authorizer) guard(scan *query.Scan) ([]repair.Rule, *query.Error) {
	rules, err := z.exportGuard(scan)
	if err != nil || scan.Field != nil {
		return nil, err
	}
	source, element := z.all.catalog.Table(scan.Table)
	table := placed{source, element}
	h := z.of(table)
	hasColumn := func(column *catalog.Column) bool { return z.hasColumn(source, h, column) }
	if !z.mayCall(scan, table) || !scan.Granted && (h == nil || !readsOnly(scan, element, hasColumn)) {
		z.result.ruledBy = z.Role.Name
		return nil, forbidden(table, errNotGranted)
	}
	if reason := z.contested(table, scan, h); reason != nil {
		z.result.ruledBy = z.Role.Name
		z.lost = append(z.lost, table.use())
		return nil, forbidden(table, reason)
	}
	if h != nil && !h.allRows() && (!h.late || !scan.Granted) {
		z.result.ruledBy = z.Role.Name
		if rules, err = z.apply(rules, table, h.rules, h.denied, z.Review(), z.exportGuard); err != nil {
			return nil, err
		}
	}
	if scan != z.target {
		return rules, nil
	}
	for _, operation := range z.operations {
		write := z.write(table, operation)
		if write == nil {
			return nil, forbidden(table, errNotGranted)
		}
		for _, alternatives := range append(slices.Clip(write.within), write.rules) {
			if rules, err = z.apply(rules, table, alternatives, write.denied, z.Review(), z.exportGuard); err != nil {
				return nil, err
			}
		}
	}
	return rules, nil
}

// mayCall checks the routine of a scan, if it has one. One that is a mutation runs only as such, and one that returns a table's rows only as a scan of that.
func (z *authorizer) mayCall(scan *query.Scan, table placed) bool {
	routine := table
	if scan.Routine != 0 {
		routine.source, routine.table = z.all.catalog.Table(scan.Routine)
	}
	def := &routine.table.Def
	returnsTable := def.Routine.Returns != catalog.TableName{}
	invoked := scan == z.target && z.operations == nil
	switch {
	case invoked != (def.Routine.Kind == catalog.MutationRoutine), returnsTable && scan.Routine == 0:
		return false
	case !def.IsRoutine():
		return scan.Routine == 0
	case routine.table.AwaitsTrust() && (!Curates(z.Role.Name) || routine.source.Export != nil):
		return false
	}
	return scan.Granted || z.hasRoutine(routine.source, def)
}

// contested is why a scan is denied for a name that has changed hands, or nil.
func (z *authorizer) contested(table placed, scan *query.Scan, h *holding) error {
	w := z.resolved().warden
	switch {
	case w == nil:
		return nil
	case !scan.Granted:
		return firstReason(scan, table.table, h.bars)
	}
	return cmp.Or(w.contests(table, nil), firstReason(scan, table.table, func(c *catalog.Column) error { return w.contests(table, c) }))
}

// firstReason is the first reason that a test gives to deny a column of a scan.
func firstReason(scan *query.Scan, table *catalog.Table, denies func(*catalog.Column) error) error {
	for _, read := range scan.Columns {
		if reason := denies(table.ColumnByID(read.Column)); reason != nil {
			return reason
		}
	}
	return nil
}

func readsOnly(scan *query.Scan, table *catalog.Table, allowed func(*catalog.Column) bool) bool {
	return !slices.ContainsFunc(scan.Columns, func(read query.ScanColumn) bool {
		column := table.ColumnByID(read.Column)
		return column == nil || !allowed(column)
	})
}

// apply adds to rules the one that a row meets by meeting any of some alternatives. within guards their subqueries.
func (z *authorizer) apply(
	rules []repair.Rule, table placed, alternatives []*rule, denied error, review *Review, within repair.Guard,
) ([]repair.Rule, *query.Error) {
	switch {
	case table.table.Status == catalog.Removed:
		return rules, nil // repair fails it, or a union goes on without it
	case denied != nil:
		z.lost = append(z.lost, table.use())
		z.lost = append(z.lost, without(review.Uses, func(use repair.Use) bool { return !use.Mendable() })...)
		return nil, forbidden(table, denied)
	case alternatives == nil:
		return rules, nil
	}
	either := repair.Rule{Guard: within}
	var conditions []query.Expr
	var refusal *query.Error
	for _, alternative := range alternatives {
		if i := slices.IndexFunc(alternative.claims, z.lacks); i >= 0 {
			refusal = missing(alternative.claims[i])
			continue
		}
		bound, err := alternative.bind(z.all.catalog, z.result.slots)
		if err != nil {
			return nil, forbidden(table, err)
		}
		either.Scans = append(either.Scans, bound.Scan)
		conditions = append(conditions, z.result.withClaims(bound.Cond, alternative.claims))
	}
	if conditions == nil {
		return nil, refusal
	}
	either.Cond = query.Or(conditions...)
	return append(rules, either), nil
}

// withClaims makes the parameters of a rule arguments of the whole selection, so that one plan serves all callers.
func (a *Authorized) withClaims(condition query.Expr, claims []claim) query.Expr {
	return query.Rewrite(condition, func(e query.Expr) query.Expr {
		parameter, ok := e.(query.Param)
		if !ok {
			return e
		}
		c := claims[parameter.Index]
		if !slices.Contains(a.claims, c) {
			a.claims = append(a.claims, c)
		}
		parameter.Index = a.args + slices.Index(a.claims, c)
		return parameter
	})
}
