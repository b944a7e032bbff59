package proxy

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentd/lazy"
)

// localhost stands for every loopback address.
const localhost = "localhost"

// maxName is the longest name that DNS allows.
const maxName = 253

var hostName = lazy.Regexp(`^[a-z0-9_][a-z0-9_-]*(\.[a-z0-9_][a-z0-9_-]*)*$`)

// Rule is something that may be reached.
type Rule struct {
	Host string `json:"host"`           // a name, "*.NAME", "*", an address or "localhost"
	Port uint16 `json:"port,omitempty"` // zero: any
	// Endpoint marks a host that the user's own settings name as a model's. It may be at a private address.
	Endpoint bool `json:"endpoint,omitempty"`
}

// ParseRule reads a host with an optional port, as allow_hosts has them.
func ParseRule(text string) (Rule, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), ""
	}
	suffix, wild := strings.CutPrefix(host, "*.")
	r := Rule{Host: canonical(suffix)}
	number, portErr := strconv.ParseUint(port, 10, 16)
	switch {
	case host == "*":
		r.Host = host
	case r.Host == "", wild && r.IsAddress(), err == nil && strings.HasPrefix(port, "//"):
		return r, fmt.Errorf(`%.100q is not a host; write a name or an address with no scheme or path, like "go.dev", "*.example.com" or "localhost:5432"`, text)
	case wild:
		r.Host = "*." + r.Host
	}
	if err == nil && (portErr != nil || number == 0) {
		return r, fmt.Errorf("%.100q has no valid port; write a number from 1 to 65535, or leave the colon out", text)
	}
	if r.Port = uint16(number); r.Host == localhost && r.Port == 0 {
		return r, fmt.Errorf(`%q would open every service of this machine; name a port, like "localhost:5432"`, text)
	}
	return r, nil
}

// ParseEndpoint returns the rule for the URL of a model.
func ParseEndpoint(address string) (r Rule, ok bool) {
	parsed, err := url.Parse(address)
	if err != nil {
		return r, false
	}
	r, ok = target(parsed.Hostname(), cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme]))
	r.Endpoint = true
	return r, ok
}

// target is the rule for exactly one host and port.
func target(host, port string) (r Rule, ok bool) {
	number, err := strconv.ParseUint(port, 10, 16)
	r = Rule{Host: canonical(host), Port: uint16(number)}
	return r, err == nil && r.Port != 0 && r.Host != ""
}

// canonical gives each host one spelling, and returns "" for what is none.
func canonical(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		switch addr = addr.Unmap(); {
		case addr.Zone() != "":
			return ""
		case addr.IsLoopback(), addr.IsUnspecified(): // dialling the latter reaches the former
			return localhost
		}
		return addr.String()
	}
	if host = strings.ToLower(strings.TrimSuffix(host, ".")); len(host) > maxName || !hostName().MatchString(host) {
		return ""
	}
	return host
}

func (r Rule) String() string {
	if r.Port == 0 {
		return r.Host
	}
	return net.JoinHostPort(r.Host, strconv.Itoa(int(r.Port)))
}

// IsLoopback reports whether the rule names a port of this machine.
func (r Rule) IsLoopback() bool { return r.Host == localhost }

// IsAddress reports whether the rule names an address, and so can name a private one.
func (r Rule) IsAddress() bool {
	_, err := netip.ParseAddr(r.Host)
	return err == nil || r.IsLoopback()
}

// covers reports whether the rule names a target. "*" names none.
func (r Rule) covers(t Rule) bool {
	suffix, wild := strings.CutPrefix(r.Host, "*.")
	return r.hasPort(t) && (r.Host == t.Host || wild && !t.IsAddress() && strings.HasSuffix(t.Host, "."+suffix))
}

func (r Rule) hasPort(t Rule) bool { return r.Port == 0 || r.Port == t.Port }

// Covers reports whether any of the rules names a host and port.
func Covers(rules []Rule, t Rule) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.covers(t) })
}

// reserved is what looks public by its form, but is some network's own or leads to an address that may be.
var reserved = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"168.63.129.16/32",       // Azure's host agent
	"2001::/23", "2002::/16", // tunnels to IPv4
}

// isPublic reports whether an address is the internet's.
func isPublic(addr netip.Addr) bool {
	if addr.Is6() && !netip.MustParsePrefix("2000::/3").Contains(addr) {
		return false
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
}
