//go:build linux

package simulation

import "slices"

func isDisturbed(f *field) bool { return f.disturbed }

// calm reports whether a role has no cause to be refused a subject.
func calm(as *role, s *subject) bool {
	if as.restrictedOn(s) && slices.ContainsFunc(s.fields, isDisturbed) {
		return false
	}
	return !s.disturbed
}

func undisturbed(fields []*field) []*field {
	return slices.DeleteFunc(slices.Clone(fields), isDisturbed)
}

// calmRead reports whether only harmless migrations have touched what a read uses.
func (e *episode) calmRead(r *read) bool {
	if r.related && e.ownerMoved || slices.ContainsFunc(slices.Concat(r.shown, r.deciding), isDisturbed) {
		return false
	}
	return !slices.ContainsFunc(r.subjects, func(s *subject) bool { return !calm(r.as, s) })
}

// checkQuiet looks for false alarms once a migration is over and captured: a notice or a refusal that lasts, with no cause.
func (e *episode) checkQuiet() {
	e.capture()
	reads := append(e.storedQueries(), e.itemsWithOwners(clerk), e.ownersWithTotals(admin))
	for _, as := range append([]*role{admin}, restricted...) {
		for _, name := range as.tables {
			s := e.subjects[name]
			reads = append(reads, listing(as, s, undisturbed(as.fieldsOf(s))))
		}
	}
	for _, name := range admin.tables {
		s := e.subjects[name]
		if slices.ContainsFunc(s.fields, isDisturbed) {
			reads = append(reads, listing(admin, s, s.fields))
		}
	}
	for _, r := range reads {
		if e.calmRead(r) {
			e.checkQuietRead(r)
		} else {
			e.checkRead(r)
		}
		e.reportFaults()
	}
	e.checkQuietWrite(admin, e.subjects["event"])
	e.checkQuietWrite(clerk, e.subjects["item"])
	e.checkQuietWrite(clerk, e.subjects["doc"])
	for _, as := range restricted {
		e.searchForLeaks(as)
	}
	e.reportFaults()
}

func (e *episode) checkQuietRead(r *read) {
	var got *response
	settled := eventually(func() bool {
		var verdict outcome
		verdict, got = e.checkRead(r)
		return verdict == right || len(e.faults) > 0
	})
	if !settled {
		e.reportFalseAlarm(r.as, r.document(), got)
	}
}

func (e *episode) checkQuietWrite(as *role, s *subject) {
	fields := slices.DeleteFunc(undisturbed(as.fieldsOf(s)), func(f *field) bool { return f.retyped })
	w := e.newWrite(as, "update", s, fields)
	if !calm(as, s) || len(w.set) == 0 {
		return
	}
	// MariaDB needs a key to check a written row against a rule.
	if e.engine == mariadb && s.holder.key == nil && as.restrictedOn(s) {
		return
	}
	var got *response
	settled := eventually(func() bool {
		got = e.checkWrite(w)
		return !got.failed() && len(got.Extensions.Notices) == 0 || len(e.faults) > 0
	})
	if !settled {
		e.reportFalseAlarm(as, w.document(), got)
	}
}

func (e *episode) reportFalseAlarm(as *role, document string, got *response) {
	pending := e.ask(admin, "{ qis { sources { name pendingChanges { kind element message } } } }")
	e.fault(falseAlarm, "%s sent %s\n  and keeps getting %s\n  while these wait: %s", as.name, document, got.summary(), pending.body)
}
