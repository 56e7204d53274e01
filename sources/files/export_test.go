package files

import "qis/catalog"

const PrivatePrefix = privatePrefix

var ErrChanging = errChanging

// Declared gives the types and keys of a connector by table, for a test to change between captures.
func (c *Connector) Declared() (types map[string]map[string]catalog.Type, keys map[string][]string) {
	return c.settings.types, c.settings.Keys
}

// AwaitRetired returns once the copies that are no longer served have been deleted.
func (c *Connector) AwaitRetired() { c.retiring.Wait() }

// CopyURI opens the copy that is being served.
func (c *Connector) CopyURI() string { return fileURI(c.current.path, "immutable=1") }
