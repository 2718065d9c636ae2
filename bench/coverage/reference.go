package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// A reference is what a separate run, made with strace, recorded of a server.
type reference struct {
	Name     string
	Tools    int
	Observed struct {
		InputHosts []string `json:"input_hosts"`
	}
}

// readReferences returns them by name, without the hosts that that run's own arguments named.
func readReferences(path string) (map[string]reference, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct{ Servers []reference }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	references := map[string]reference{}
	for _, r := range file.Servers {
		r.Observed.InputHosts = slices.DeleteFunc(r.Observed.InputHosts, func(host string) bool {
			return strings.HasSuffix(host, ".example.test")
		})
		references[r.Name] = r
	}
	return references, nil
}
