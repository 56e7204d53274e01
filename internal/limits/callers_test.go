package limits

import (
	"net/netip"
	"strconv"
	"testing"
	"time"
)

func TestARateAllowsABurstAndThenAnEvenFlow(t *testing.T) {
	var meter Meter
	start, rate := time.Now(), Rate{3, 3 * time.Second}
	for i, step := range []struct {
		name     string
		at, wait time.Duration
	}{
		{"a", 0, 0}, {"a", 0, 0}, {"a", 0, 0}, {"a", 0, time.Second}, {"b", 0, 0},
		{"a", time.Second / 2, time.Second / 2}, {"a", time.Second, 0}, {"a", time.Second, time.Second},
		{"a", time.Hour, 0}, {"a", time.Hour, 0}, {"a", time.Hour, 0}, {"a", time.Hour, time.Second},
	} {
		if wait, err := meter.Request(Caller{Name: step.name}, rate, start.Add(step.at)); wait != step.wait || (err == nil) != (wait == 0) {
			t.Errorf("request %d: wait %s, %v", i, wait, err)
		}
	}
}

func TestIdleCallersAreForgotten(t *testing.T) {
	var meter Meter
	start := time.Now()
	for i := range 10_000 {
		_, _ = meter.Request(Caller{Name: strconv.Itoa(i)}, Rate{1, time.Second}, start.Add(time.Duration(i)*time.Second))
	}
	if len(meter.rested) > 1024 {
		t.Errorf("%d are remembered", len(meter.rested))
	}
}

func TestAnIPv6SubnetIsOneCaller(t *testing.T) {
	of := func(text string) netip.Addr { return Network(netip.MustParseAddr(text)) }
	if of("2001:db8::1") != of("2001:db8::2") || of("2001:db8::1") == of("2001:db8:0:1::1") || of("192.0.2.1") == of("192.0.2.2") {
		t.Error("the wrong addresses are counted together")
	}
}
