package query

// CheckRevision refuses an edit that began from another revision than the current one. The revision of something
// that does not exist is empty. Nil stands for an edit that is to be made whatever is there.
func CheckRevision(what string, began *string, current string) error {
	switch {
	case began == nil || *began == current:
		return nil
	case *began == "":
		return Errorf(Conflict, "%s exists already", what)
	case current == "":
		return Errorf(Conflict, "%s has been removed since this edit began", what)
	}
	return Errorf(Conflict, "%s has been changed since this edit began", what)
}
