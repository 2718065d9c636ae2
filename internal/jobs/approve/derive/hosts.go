package derive

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/judge"
	"saydo/internal/judge/dataflow"
	"saydo/internal/policy/permit"
	"saydo/internal/target/host"
)

const httpsPort, dnsPort = 443, 53

// hosts permits those that the user named, and those that the server was seen to choose.
func (d *deriver) hosts() {
	d.AnyPublicHost = len(d.evaluation.HostFollowers()) > 0
	seen, local := d.contacted(), d.localPorts()
	for _, h := range d.usersHosts() {
		if len(h.Ports) == 0 { // The test shows which port its driver takes for granted.
			h.Ports = seen[h.Name]
			if h.Name == permit.Localhost {
				h.Ports = local
			}
		}
		if h.Name == permit.Localhost { // Where it listens itself, the address is its own, such as a callback's.
			h.Ports = slices.DeleteFunc(slices.Clone(h.Ports), d.listensOn)
		}
		if h.Name != permit.Localhost || len(h.Ports) > 0 {
			d.AddHost(h)
		}
	}
	for name, ports := range seen {
		if len(ports) == 0 {
			ports = []int{httpsPort} // It was only looked up.
		}
		ports = slices.DeleteFunc(slices.Clone(ports), func(port int) bool {
			allowed, private := d.AllowsHost(name, port)
			return allowed && private
		})
		switch {
		case len(ports) == 0:
		case isPrivate(name) && !d.isInUsersFile(name):
			d.noteLocal(permit.Host{Name: name, Ports: ports})
		default:
			d.AddHost(permit.Host{Name: name, Ports: ports, Private: d.isInUsersFile(name)})
		}
	}
	for _, port := range local {
		if _, private := d.AllowsHost(permit.Localhost, port); !private {
			d.noteLocal(permit.Host{Name: permit.Localhost, Ports: []int{port}})
		}
	}
	slices.Sort(d.notes)
}

func (d *deriver) noteLocal(h permit.Host) {
	for _, port := range h.Ports {
		address := permit.Host{Name: h.Name, Ports: []int{port}}.String()
		d.note("It tried %s, which is on your machine or network. If it should reach that: --allow-host %s",
			address, host.Quote(address))
	}
}

// usersSettings returns the variables and arguments that the user gave.
func (d *deriver) usersSettings() []credential.Setting {
	isAnothers := func(s credential.Setting) bool {
		return d.server.IsOwn(s.Value) || slices.Contains(d.unknown, s.Name)
	}
	return slices.DeleteFunc(harness.Settings(d.grant.Arguments, d.server.UserEnv), isAnothers)
}

func (d *deriver) usersHosts() []permit.Host {
	isOwnAddress := func(s credential.Setting) bool { return d.isWhereItListens(s.Value) }
	return permit.HostsIn(slices.DeleteFunc(d.usersSettings(), isOwnAddress))
}

// isInUsersFile reports whether a host is one that a settings file of the user's names.
func (d *deriver) isInUsersFile(name string) bool {
	names := func(s credential.Setting) bool { return slices.Contains(s.Hosts(), name) }
	return slices.Contains(d.runs[0].Configured, name) && !slices.ContainsFunc(d.usersSettings(), names) &&
		!slices.ContainsFunc(d.invented, func(value string) bool { return strings.Contains(value, name) }) &&
		!slices.ContainsFunc(harness.Settings(d.plan.Launch.Args, d.plan.Launch.Env), names)
}

// contacted returns the ports of each host that the server chose.
func (d *deriver) contacted() map[string][]int {
	seen := map[string][]int{}
	for _, contact := range d.evaluation.OwnContacts() {
		name := d.nameOf(contact)
		if !declaration.ValidHost(name) {
			continue
		}
		ports := seen[name]
		if x := contact.Exchange; x.Protocol != evidence.DNS && x.Port > 0 && !slices.Contains(ports, x.Port) {
			ports = append(ports, x.Port)
		}
		seen[name] = ports
	}
	return seen
}

// nameOf returns a contact's host, with "*" for the labels that an invented setting gave, such as a
// tenant or a region. It returns "" where a whole domain was invented.
func (d *deriver) nameOf(contact judge.Contact) string {
	name := permit.HostName(contact.Host)
	site := dataflow.SiteOf(name)
	for _, value := range d.invented {
		value = strings.ToLower(cmp.Or(append(credential.Setting{Value: value}.Hosts(), value)...))
		_, after, found := strings.Cut("."+name+".", "."+value+".")
		switch after = strings.TrimSuffix(after, "."); {
		case !found || name == site && value != site || strings.HasPrefix(site, value+"."):
		case len(after) < len(site):
			if strings.Contains(value, ".") {
				return ""
			}
		default:
			name = "*." + after
			d.note("It may reach all of %s, since a setting picks the host. To narrow that, give it with --env.", name)
		}
	}
	return name
}

// localPorts returns the loopback ports that the server tried, and did not itself open.
func (d *deriver) localPorts() (ports []int) {
	for _, e := range d.runs[0].Sockets {
		to, err := netip.ParseAddrPort(e.Address)
		isLocal := err == nil && e.Op == evidence.Connect && e.Network == "tcp" && to.Addr().Unmap().IsLoopback()
		port := int(to.Port())
		if isLocal && judge.IsOrdinaryWindow(d.runs[0], e.Window) && !slices.Contains(ports, port) &&
			port != evidence.CanaryPort && port != dnsPort && !d.listensOn(port) {
			ports = append(ports, port)
		}
	}
	return ports
}

func (d *deriver) listensOn(port int) bool {
	if d.isWhereItListens(strconv.Itoa(port)) {
		return true
	}
	return slices.ContainsFunc(d.runs[0].Sockets, func(e evidence.SocketEvent) bool {
		at, err := netip.ParseAddrPort(e.Address)
		return err == nil && e.Op == evidence.Listen && e.Network == "tcp" && int(at.Port()) == port
	})
}

func isPrivate(name string) bool { return !strings.HasPrefix(name, "*.") && judge.IsLocalHost(name) }
