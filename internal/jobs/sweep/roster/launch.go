package roster

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/target/listing"
)

// escapeSpaces keeps a value whole through [plainText].
var escapeSpaces = strings.NewReplacer("\ufeff", `\ufeff`, "\u00a0", `\u00a0`)

// WithLaunch returns the server with a launch. Its error is the end of a sentence.
func (s Server) WithLaunch(l listing.Launch) (Server, error) {
	l.Registry = listing.OtherRegistry(l.Registry)
	l.Needs = slices.Compact(slices.Sorted(slices.Values(l.Needs)))
	l.Blanks = slices.Compact(slices.Sorted(slices.Values(l.Blanks)))
	if err := l.Check(); err != nil {
		return Server{}, err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(l); err != nil {
		return Server{}, err
	}
	s.launch = escapeSpaces.Replace(strings.TrimSpace(text.String()))
	if len(s.launch) > limits.LaunchBytes {
		return Server{}, errLongLaunch
	}
	if s.launch == "{}" {
		s.launch = ""
	}
	return s, nil
}

var errLongLaunch = fmt.Errorf("has a launch of more than %d KiB", limits.LaunchBytes>>10)

// withLaunchText is [Server.WithLaunch] for the end of a line, which may have a comment after the launch.
func (s Server) withLaunchText(text string) (Server, error) {
	var l listing.Launch
	decoder := json.NewDecoder(strings.NewReader(text))
	// A misspelled "registry" must not mean the default one.
	decoder.DisallowUnknownFields()
	if decoder.Decode(&l) != nil || entryOn(text[decoder.InputOffset():]) != "" {
		return Server{}, errors.New("has a launch that is not one JSON object " +
			"of registry, runtime, args, env, needs and blanks")
	}
	return s.WithLaunch(l)
}

// Launch returns how the server is to be started, or nil if the list does not say.
func (s Server) Launch() (l *listing.Launch) {
	_ = json.Unmarshal([]byte(s.launch), &l) // It is empty, or WithLaunch wrote it.
	return l
}

// Key returns a short text that differs between servers. [Shown] makes it fit for a report.
func (s Server) Key() string {
	l := s.Launch()
	if l == nil {
		return s.String()
	}
	key := s.packageText()
	if u, err := url.Parse(l.Registry); err == nil && u.Host != "" {
		key += fmt.Sprintf(" from %.100s", u.Host)
	}
	return fmt.Sprintf("%s #%.16x", key, sha256.Sum256([]byte(s.launch)))
}

// Shown returns the package in a [Server.Key], and its registry if that is another.
func Shown(key string) string {
	shown, _, _ := strings.Cut(key, " #")
	return shown
}
