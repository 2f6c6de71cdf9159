package sandbox

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
)

// notPublic are the special ranges that netip has no method for.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),        // this network
	netip.MustParsePrefix("100.64.0.0/10"),    // shared by carriers, clouds and VPNs
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's service for its virtual machines
	netip.MustParsePrefix("192.0.0.0/24"),     // protocols
	netip.MustParsePrefix("192.0.2.0/24"),     // documentation
	netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
	netip.MustParsePrefix("198.51.100.0/24"),  // documentation
	netip.MustParsePrefix("203.0.113.0/24"),   // documentation
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved
	netip.MustParsePrefix("2001::/23"),        // protocols, such as Teredo
	netip.MustParsePrefix("2001:db8::/32"),    // documentation
	netip.MustParsePrefix("2002::/16"),        // 6to4
	netip.MustParsePrefix("3fff::/20"),        // documentation
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 addresses end in the IPv4 address that a gateway passes them on to.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

// isPublic reports whether an address is on the internet, and in none of the machine's own networks.
func isPublic(address netip.Addr, own []netip.Prefix) bool {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	special := slices.ContainsFunc(slices.Concat(notPublic, own), func(p netip.Prefix) bool { return p.Contains(address) })
	return address.IsGlobalUnicast() && !address.IsPrivate() && !special && (address.Is4() || globalIPv6.Contains(address))
}

// ownNetworks returns the networks of the machine's interfaces. Their addresses
// can be public ones, which the machine reaches from behind its firewall.
func ownNetworks() []netip.Prefix {
	addresses, _ := net.InterfaceAddrs() // the fixed ranges hold without them
	var networks []netip.Prefix
	for _, address := range addresses {
		if network, err := netip.ParsePrefix(address.String()); err == nil {
			networks = append(networks, network)
		}
	}
	return networks
}

// localName matches what can't be a public host's name: a single word, a name in a domain
// for local use, and an address that is spelled in an unusual way, such as 0x7f.1.
var localName = regexp.MustCompile(`(?i)^[^.]*\.?$|\.(localhost|local|localdomain|internal|arpa|\d[^.]*)\.?$|[^\w.-]`)
