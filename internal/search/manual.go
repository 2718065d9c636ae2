package search

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/jsontree"
	"saydo/internal/target"
)

// A manual is what a package's documentation says about starting it.
type manual struct {
	text string
	// variables are those that it names, the most often named first. Required are
	// those that server.json requires, and shown those of the first sample configuration.
	variables, required, shown []string
	// commands are the arguments of its sample command lines and configurations.
	commands [][]string
}

var (
	variableText = regexp.MustCompile(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)
	envBlock     = regexp.MustCompile(`"env"\s*:\s*\{((?:[^{}]|\$\{[^{}]*\})*)\}`)
	envMember    = regexp.MustCompile(`"([A-Za-z_]\w*)"\s*:`)
	argsBlock    = regexp.MustCompile(`"args"\s*:\s*\[([^\]]*)\]`)
	jsonString   = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	versionPart  = regexp.MustCompile(`(.)(@|==).*$`)
	standIn      = regexp.MustCompile(`^[A-Z_]{4,}$|(?i)[<>{}$]|your|xxx|\.\.\.|example|^my[-_]`)
	plainWord    = regexp.MustCompile(`^[\w.,=-]{1,40}$`)
)

// A listing is the part of server.json, the MCP registry's format, that says how to start a package.
type listing struct {
	Packages []struct {
		Variables []listedInput `json:"environmentVariables"`
		Arguments []listedInput `json:"packageArguments"`
	} `json:"packages"`
}

type listedInput struct {
	Type, Name, Value, Default, ValueHint string
	IsRequired                            bool
}

func readManual(server *target.Server) manual {
	var m manual
	for _, doc := range server.Docs {
		m.text += strings.ReplaceAll(doc.Text, "\r", "") + "\n"
		var listed listing
		if json.Unmarshal([]byte(doc.Text), &listed) == nil && len(listed.Packages) > 0 {
			m.addListed(listed.Packages[0].Variables, listed.Packages[0].Arguments)
		}
	}
	mentions := map[string]int{}
	for _, name := range variableText.FindAllString(m.text, -1) {
		if mentions[name]++; mentions[name] == 1 {
			m.variables = append(m.variables, name)
		}
	}
	slices.SortStableFunc(m.variables, func(a, b string) int { return mentions[b] - mentions[a] })
	m.shown = captures(envMember, capture(envBlock, m.text))

	names := append([]string{server.Subject.Name}, server.Bins...)
	add := func(words []string) {
		last := -1
		for i, word := range words {
			if slices.Contains(names, versionPart.ReplaceAllString(word, "$1")) {
				last = i
			}
		}
		if last >= 0 && last+1 < len(words) {
			m.commands = append(m.commands, words[last+1:])
		}
	}
	for _, block := range captures(argsBlock, m.text) {
		add(captures(jsonString, block))
	}
	for line := range strings.Lines(m.text) {
		line, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "$ "), " #")
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", "\\", "").Replace(line))
		if slices.Contains(words, "npx") || slices.Contains(words, "uvx") || len(words) > 0 && slices.Contains(server.Bins, words[0]) {
			add(words)
		}
	}
	return m
}

func (m *manual) addListed(variables, arguments []listedInput) {
	for _, variable := range variables {
		if variable.IsRequired && variable.Default == "" {
			m.required = append(m.required, variable.Name)
		}
	}
	var args []string
	for _, argument := range arguments {
		if argument.IsRequired || argument.Value != "" {
			if argument.Type == "named" {
				args = append(args, "--"+strings.TrimLeft(argument.Name, "-"))
			}
			args = append(args, cmp.Or(argument.Value, argument.Default, "<"+cmp.Or(argument.ValueHint, argument.Name)+">"))
		}
	}
	if len(args) > 0 {
		m.commands = append(m.commands, args)
	}
}

// documentedArguments returns the first few sample command lines, with values that work here.
func (s *searcher) documentedArguments() [][]string {
	var lists [][]string
	for _, command := range s.docs.commands {
		args, ok := s.localised(command)
		if ok && len(lists) < 3 && !slices.ContainsFunc(lists, func(l []string) bool { return slices.Equal(l, args) }) {
			lists = append(lists, args)
		}
	}
	return lists
}

// localised replaces a sample's paths, addresses and placeholders. It refuses one
// that does something else than serve, or that changes how the server behaves.
func (s *searcher) localised(command []string) (args []string, ok bool) {
	flag := ""
	for _, word := range command {
		lead := ""
		if strings.HasPrefix(word, "-") {
			name, value, joined := strings.Cut(word, "=")
			if flag = name; !plainWord.MatchString(name) || harmful(name) && !strings.Contains(name, "transport") ||
				naming.AnyOf(naming.Words(name), "port config http") {
				return nil, false
			}
			if !joined {
				args = append(args, word)
				continue
			}
			lead, word = name+"=", value
		}
		switch {
		case word == "http" || word == "sse" || word == "streamable-http":
			return nil, false
		case strings.Contains(word, "://"):
			word = input.Invent(s.setup.Seed, "url", "url="+word)
		case credential.Named(flag):
			word = s.invent(flag, "")
		case strings.ContainsAny(word, `/\~`) || word == ".":
			word = input.Invent(s.setup.Seed, pathKind(word), pathKind(word)+"="+word)
		case standIn.MatchString(word):
			word = s.invent(cmp.Or(flag, word), "")
		case !plainWord.MatchString(word), flag == "" && !slices.Contains(serving, word):
			return nil, false
		}
		if lead != "" || flag != "" || !slices.Contains(args, word) {
			args = append(args, lead+word)
		}
		flag = ""
	}
	return args, true
}

func pathKind(sample string) string {
	if len(path.Ext(sample)) > 1 {
		return "file"
	}
	return "folder"
}

var (
	parameterLine = regexp.MustCompile("^\\s*[-*|] *[`*]+(\\w+)[`*]+ *[(|:] *([^)|\\n]*)[)|]?:? *(.*)")
	parameterType = regexp.MustCompile(`(?i)\b(array|string|number|integer|boolean|object)\b`)
	sectionStart  = regexp.MustCompile(`^(#|\d+\. |[-*] \*\*)`)
)

// completed returns a tool whose schema says nothing at all with the parameters
// that the documentation lists under its name.
func (m manual) completed(tool evidence.Tool) evidence.Tool {
	if jsontree.Of(tool.InputSchema).Member("type") != nil || jsontree.Of(tool.InputSchema).Member("properties") != nil {
		return tool
	}
	properties, required := map[string]keywords{}, []string{}
	inside := false
	for line := range strings.Lines(m.text) {
		if sectionStart.MatchString(line) {
			inside = len(properties) == 0 && slices.Contains(nameText.FindAllString(line, -1), tool.Name)
		} else if match := parameterLine.FindStringSubmatch(line); inside && match != nil {
			properties[match[1]] = parameter(match[2], match[3])
			if !optional.MatchString(match[2]) {
				required = append(required, match[1])
			}
		}
	}
	if len(properties) > 0 {
		tool.InputSchema = marshal(keywords{"properties": properties, "required": required})
	}
	return tool
}

func parameter(kind, description string) keywords {
	schema := keywords{"type": strings.ToLower(parameterType.FindString(kind)), "description": description}
	if strings.Contains(kind, "[]") {
		return keywords{"type": "array", "items": schema}
	}
	switch quoted := input.Quoted(description); {
	case schema["type"] == "array" && len(quoted) > 0:
		schema["items"] = keywords{"required": quoted}
	case schema["type"] == "string" && len(quoted) > 1:
		schema["enum"] = quoted
	}
	return schema
}
