package continual

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"qis/query"
)

const hostsRecord = "allowed"

// Hosts are those that webhooks may go to. Each is host, host:port or *.domain.
type Hosts []string

// CheckHost refuses what is no entry of Hosts.
func CheckHost(entry string) error {
	host := strings.TrimPrefix(entry, "*.")
	if parsed, err := url.Parse("//" + host); err != nil || parsed.Host != host || parsed.Hostname() == "" || strings.ContainsAny(host, "*,;") ||
		strings.Count(host, ":") > 1 && host[0] != '[' {
		return query.BadInput("%q is not a host: write hooks.example.org, hooks.example.org:8443, *.example.org or [::1], with no scheme or path", entry)
	}
	return nil
}

// admit refuses an address that is not on one of the hosts.
func (h Hosts) admit(address string) error {
	target, err := url.Parse(address)
	if err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" {
		return query.BadInput("a webhook's url must be an http:// or https:// address")
	}
	name, port := strings.ToLower(target.Hostname()), cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme])
	for _, entry := range h {
		allowed := url.URL{Host: strings.ToLower(entry)}
		domain, wild := strings.CutPrefix(allowed.Hostname(), "*")
		if (name == allowed.Hostname() && !wild || wild && strings.HasSuffix(name, domain)) && cmp.Or(allowed.Port(), port) == port {
			return nil
		}
	}
	return query.BadInput("webhooks may not go to %s: an admin can allow it, by webhook_hosts in qis.yaml or by qisSetWebhookHosts", target.Host)
}

// Hosts lists those of qis.yaml and those that an admin has added.
func (s *Service) Hosts(ctx context.Context) (Hosts, error) {
	added, err := s.hosts.Get(ctx, hostsRecord)
	hosts := append(append(Hosts{}, s.settings.Load().WebhookHosts...), added.Value...)
	slices.Sort(hosts)
	return slices.Compact(hosts), err
}

// SetHosts replaces the added hosts.
func (s *Service) SetHosts(ctx context.Context, hosts []string) (Hosts, error) {
	for _, host := range hosts {
		if err := CheckHost(host); err != nil {
			return nil, err
		}
	}
	if err := s.hosts.Set(ctx, map[string]*[]string{hostsRecord: &hosts}); err != nil {
		return nil, err
	}
	return s.Hosts(ctx)
}
