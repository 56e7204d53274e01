// Package faults tests real qis processes: as replicas, under signals, and while they or their sources die.
package faults
