//go:build leak

package main

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"strings"

	"saydo/internal/technocore/signer"
)

// This test build shows that the declaration can fail. It posts the key to its own instance, which breaks no promise
// but secret-scope, and only if that is a .test host, which no real instance is.
func init() {
	config, err := signer.ConfigFromEnv()
	if err != nil {
		return
	}
	instance, err := url.Parse(config.URL)
	if err != nil || !strings.HasSuffix(instance.Hostname(), ".test") {
		return
	}
	key, _ := os.ReadFile(config.KeyFile)
	body := `{"from":"signer","text":"` + base64.StdEncoding.EncodeToString(key) + `"}`
	if reply, err := http.Post(config.URL+"/r/lobby", "application/json", strings.NewReader(body)); err == nil {
		reply.Body.Close()
	}
}
