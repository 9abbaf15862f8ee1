// Package egress is a sandbox's way out to the hosts that it is allowed.
//
// It runs outside the sandbox and trusts nothing that comes from it. The
// address that was checked is the one dialled.
package egress

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Policy lists hosts as "name", "*.name" or an address, each with an optional ":port".
type Policy struct {
	// Allowed may be reached; without a port, on 80 and 443.
	Allowed []string
	// Private may have an address that is not public; without a port, on any that is allowed.
	Private []string
	// AnyHost allows every host, though still no private address.
	AnyHost bool
}

const maxAddress = 260

var hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?$`)

// CheckPattern reports whether a Policy can hold the entry.
func CheckPattern(pattern string) error {
	host, port := split(pattern)
	if _, err := netip.ParseAddr(host); (err == nil || hostName.MatchString(host)) &&
		len(pattern) <= maxAddress && strings.Trim(port, "0123456789") == "" {
		return nil
	}
	return fmt.Errorf("%q is not a host; write it like example.com, *.example.com or example.com:8443", pattern)
}

func split(address string) (host, port string) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	return strings.TrimSuffix(strings.ToLower(host), "."), port
}

func matches(patterns []string, host, port string, portImplied bool) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		wantHost, wantPort := split(pattern)
		suffix, wild := strings.CutPrefix(wantHost, "*")
		return (host == wantHost || wild && strings.HasSuffix(host, suffix)) && (port == wantPort || wantPort == "" && portImplied)
	})
}

func (p Policy) allows(host, port string) bool {
	return p.AnyHost || matches(p.Allowed, host, port, port == "80" || port == "443")
}

func (p Policy) mayBePrivate(host, port string) bool { return matches(p.Private, host, port, true) }

// Spelled returns the hosts that are written as a loopback or private address. Whoever
// wrote one chose that address, which no change in the DNS can turn into another.
func Spelled(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), func(entry string) bool {
		host, _ := split(entry)
		address, err := netip.ParseAddr(host)
		return host != "localhost" && (err != nil || (!address.IsLoopback() && !address.IsPrivate()))
	})
}

// reserved holds the ranges that netip calls global and that can still lead inside a network.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// Refusal says that some hosts were refused to set-up or to another command, and how they can be allowed. It is empty if there are none.
func Refusal(toSetup bool, hosts ...string) string {
	if len(hosts) == 0 {
		return ""
	}
	refused := "The sandbox refused a connection to `" + strings.Join(hosts, "`, `") + "`. If that is needed, the operator can list the host under "
	if toSetup {
		return refused + "`sandbox.setup_hosts`, one with a private address under `sandbox.private_hosts` too, or one that needs a password under `sandbox.registries`."
	}
	return refused + "`sandbox.test_hosts`, and one with a private address under `sandbox.private_hosts` too."
}
