package approve

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"saydo/internal/policy/permit"
	"saydo/internal/safetext"
	"saydo/internal/target/host"
)

// Describe says in plain words what a permit allows.
func Describe(w io.Writer, g Grant) error {
	p := g.Permit
	var out strings.Builder
	name := safetext.Line(strings.TrimSpace(p.Subject.Name + " " + p.Subject.Version))
	fmt.Fprintf(&out, "Under `saydo run`, %s may do this, and nothing else:\n", name)
	lines := Rights(p)
	if len(g.Advice) > 0 {
		lines = slices.Concat(lines, []string{""}, section("note", g.Advice...))
	}
	for _, line := range lines {
		out.WriteString(strings.TrimRight("  "+safetext.Line(line), " ") + "\n")
	}
	fmt.Fprintf(&out, "\npermit    %s\n", safetext.Line(g.PermitPath))
	if len(g.Kept) > 0 {
		fmt.Fprintf(&out, "kept      %s, apart from the permit, in %s\n",
			safetext.Line(strings.Join(g.Kept, ", ")), safetext.Line(g.KeptPath))
	}
	fmt.Fprintf(&out, "next      have your client start: saydo run %s\n", safetext.Line(host.Quote(g.PermitPath)))
	_, err := io.WriteString(w, out.String())
	return err
}

// Rights returns the lines that say what a permit allows. They may hold a server's text.
func Rights(p *permit.Permit) []string {
	return slices.Concat(
		section("reach", hostLines(p)...),
		section("read", folderLines(p, false)...),
		section("write", append(folderLines(p, true), "a home folder of its own, kept between starts")...),
		section("start", listOr(p.Programs, "no other program")),
		section("be given", variableLines(p)...),
		section("offer", definitionLines(p)...),
	)
}

func section(label string, texts ...string) (lines []string) {
	for _, text := range texts {
		lines, label = append(lines, fmt.Sprintf("%-12s%s", label, text)), ""
	}
	return lines
}

func listOr(items []string, none string) string { return cmp.Or(strings.Join(items, ", "), none) }

func hostLines(p *permit.Permit) (lines []string) {
	if p.AnyPublicHost {
		lines = append(lines, "any public host, since it fetches what it is given")
	}
	for _, h := range p.Hosts {
		if !p.DeniesHost(h.Name) {
			lines = append(lines, h.String())
		}
	}
	for _, name := range granting(p, permit.GrantsHost) {
		lines = append(lines, "the host that you give it in "+name)
	}
	if lines == nil {
		lines = []string{"no host"}
	}
	if len(p.WritableHosts) > 0 {
		lines = append(lines, "even a read-only tool may write to "+strings.Join(p.WritableHosts, ", "))
	}
	if len(p.DeniedHosts) > 0 {
		lines = append(lines, "never "+strings.Join(p.DeniedHosts, ", "))
	}
	return lines
}

func granting(p *permit.Permit, grant permit.Grant) (names []string) {
	for _, v := range p.Variables {
		if v.Grants == grant {
			names = append(names, v.Name)
		}
	}
	return names
}

func folderLines(p *permit.Permit, writable bool) (lines []string) {
	for _, f := range p.Folders {
		if f.Writable == writable {
			lines = append(lines, f.Path)
		}
	}
	grant := permit.GrantsRead
	if writable {
		grant = permit.GrantsWrite
	}
	for _, name := range granting(p, grant) {
		lines = append(lines, "the file or folder that you give it in "+name)
	}
	if !writable {
		lines = append(lines, "its own code, system folders such as /usr, and the folders that it may write")
	}
	return lines
}

func variableLines(p *permit.Permit) (lines []string) {
	var given, asked []string
	for _, v := range p.Variables {
		switch {
		case v.Credential != nil && v.Optional:
			lines = append(lines, v.Name+", if you set it: "+describeCredential(*v.Credential))
		case v.Credential != nil:
			lines = append(lines, v.Name+": "+describeCredential(*v.Credential))
		case v.Optional:
			asked = append(asked, v.Name)
		default:
			given = append(given, v.Name)
		}
	}
	for _, argument := range p.Arguments {
		name := argument.Name
		if name == permit.UnnamedArgument {
			name = "the secret in its arguments"
		}
		lines = append(lines, name+": "+describeCredential(argument.Credential))
	}
	if given != nil {
		lines = append(lines, strings.Join(given, ", "))
	}
	if asked != nil {
		lines = append(lines, "if you set them: "+strings.Join(asked, ", "))
	}
	if lines == nil {
		return []string{"none of your variables"}
	}
	return lines
}

func describeCredential(c permit.Credential) string {
	hosts := slices.Clone(c.Hosts)
	if c.GrantedHosts {
		hosts = append(hosts, "the host that you give it")
	}
	switch {
	case c.Held != "" && hosts == nil:
		return "it holds the real value, since " + c.Held
	case c.Held != "":
		return "it holds the real value, since " + c.Held + "; it may send it to " + strings.Join(hosts, ", ")
	case hosts == nil:
		return "it holds a placeholder, and the real value goes to no host until you use --allow-credential"
	}
	return "it holds a placeholder, and the real value goes only to " + strings.Join(hosts, ", ")
}

func definitionLines(p *permit.Permit) []string {
	names, readOnly := map[permit.DefinitionKind][]string{}, []string{}
	for _, d := range p.Definitions {
		names[d.Kind] = host.AppendNew(names[d.Kind], d.Name)
		if d.Kind == permit.Tool && d.ReadOnly {
			readOnly = host.AppendNew(readOnly, d.Name)
		}
	}
	var counts []string
	for _, kind := range []permit.DefinitionKind{permit.Tool, permit.Prompt, permit.Resource, permit.ResourceTemplate} {
		if n := len(names[kind]); n > 0 || kind == permit.Tool {
			counts = append(counts, safetext.Count(n, strings.ReplaceAll(string(kind), "-", " ")))
		}
	}
	lines := []string{strings.Join(counts, ", ") + ", from today's code until you run `saydo approve --update`"}
	reachesHosts := p.AnyPublicHost || len(p.Hosts) > 0 || granting(p, permit.GrantsHost) != nil
	if len(readOnly) > 0 && reachesHosts {
		lines = append(lines, safetext.Count(len(readOnly), "read-only tool")+
			", whose hosts get no DELETE, PUT, INSERT or the like; most POSTs do get through")
	}
	if p.AnyResource {
		lines = append(lines, "whichever resources it lists, since they follow your data")
	}
	return lines
}
