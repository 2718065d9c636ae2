package netns

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

// routeToLoopback brings loopback up and sends every address to it. It returns
// the versions of IP that the kernel has, and the link's index.
func routeToLoopback() (families []family, link int, err error) {
	conn, err := netlink.Dial(unix.NETLINK_ROUTE, nil)
	if err != nil {
		return nil, 0, fmt.Errorf("open a routing socket: %w", err)
	}
	defer conn.Close()
	lo, err := net.InterfaceByName("lo")
	if err != nil {
		return nil, 0, fmt.Errorf("find the loopback link: %w", err)
	}
	if lo.Flags&net.FlagUp != 0 {
		return nil, 0, errors.New("the network namespace is already in use")
	}
	r := router{conn: conn, link: uint32(lo.Index)}
	if err := r.bringUp(); err != nil {
		return nil, 0, fmt.Errorf("bring up the loopback link: %w", err)
	}
	for _, f := range []family{ipv4, ipv6} {
		err := r.addOwnAddress(f)
		if f == ipv6 && (errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EACCES)) {
			continue // IPv6 is absent or switched off, for the server too.
		}
		if err != nil {
			return nil, 0, fmt.Errorf("add the address %s: %w", f.own, err)
		}
		if err := r.addCatchAllRoute(f); err != nil {
			return nil, 0, fmt.Errorf("route every address to %s: %w", f.own, err)
		}
		families = append(families, f)
	}
	return families, lo.Index, nil
}

// A router configures one link, with the messages of rtnetlink(7).
type router struct {
	conn *netlink.Conn
	link uint32
}

// bringUp is "ip link set LINK up".
func (r router) bringUp() error {
	header := unix.IfInfomsg{Index: int32(r.link), Flags: unix.IFF_UP, Change: unix.IFF_UP}
	return r.request(unix.RTM_NEWLINK, 0, header, nil)
}

// addOwnAddress is "ip address add OWN dev LINK nodad".
func (r router) addOwnAddress(f family) error {
	header := unix.IfAddrmsg{
		Family:    uint8(f.domain),
		Prefixlen: uint8(f.own.BitLen()),
		Flags:     unix.IFA_F_NODAD,
		Index:     r.link,
	}
	return r.request(unix.RTM_NEWADDR, netlink.Create|netlink.Excl, header, []netlink.Attribute{
		{Type: unix.IFA_LOCAL, Data: f.own.AsSlice()},
		{Type: unix.IFA_ADDRESS, Data: f.own.AsSlice()},
	})
}

// addCatchAllRoute is "ip route add local default dev LINK src OWN table local".
func (r router) addCatchAllRoute(f family) error {
	header := unix.RtMsg{
		Family:   uint8(f.domain),
		Table:    unix.RT_TABLE_LOCAL,
		Protocol: unix.RTPROT_BOOT,
		Scope:    unix.RT_SCOPE_HOST,
		Type:     unix.RTN_LOCAL,
	}
	return r.request(unix.RTM_NEWROUTE, netlink.Create|netlink.Excl, header, []netlink.Attribute{
		{Type: unix.RTA_PREFSRC, Data: f.own.AsSlice()},
		{Type: unix.RTA_OIF, Data: binary.NativeEndian.AppendUint32(nil, r.link)},
	})
}

// request sends one of the kernel's structs with its attributes, and waits for the acknowledgement.
func (r router) request(kind uint16, flags netlink.HeaderFlags, header any, attributes []netlink.Attribute) error {
	fixed, err := binary.Append(nil, binary.NativeEndian, header)
	if err != nil {
		return err
	}
	rest, err := netlink.MarshalAttributes(attributes)
	if err != nil {
		return err
	}
	_, err = r.conn.Execute(netlink.Message{
		Header: netlink.Header{Type: netlink.HeaderType(kind), Flags: netlink.Request | netlink.Acknowledge | flags},
		Data:   append(fixed, rest...),
	})
	if errno, refused := errors.AsType[unix.Errno](err); refused {
		return errno // The library adds only "netlink receive".
	}
	return err
}
