// Package e2e holds the tests of the whole gateway, over real sources.
package e2e
