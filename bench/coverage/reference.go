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
	Observed struct {
		InputHosts []string `json:"input_hosts"`
	}
}

// readInputHosts returns the hosts that got each server's input, less those that the run's own arguments named.
func readInputHosts(path string) (map[string][]string, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct{ Servers []reference }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	hosts := map[string][]string{}
	for _, r := range file.Servers {
		hosts[r.Name] = slices.DeleteFunc(r.Observed.InputHosts, func(host string) bool {
			return strings.HasSuffix(host, ".example.test")
		})
	}
	return hosts, nil
}
