package main

import (
	"cmp"
	"regexp"

	"saydo/internal/problem"
)

// versions are one version as each installer spells it. In each, a pre-release sorts before its release.
type versions struct{ semver, python, deb string }

const number = `(?:0|[1-9]\d*)`

// commonVersion matches the semantic versions that Python has a spelling for (PEP 440).
var commonVersion = regexp.MustCompile(`^(` + number + `\.` + number + `\.` + number + `)` +
	`(?:-((dev|alpha|beta|rc)(?:\.?(` + number + `))?(?:\.(g[0-9a-f]+))?))?$`)

var pythonStages = map[string]string{"dev": ".dev", "alpha": "a", "beta": "b", "rc": "rc"}

func spellVersion(text string) (versions, error) {
	parts := commonVersion.FindStringSubmatch(text)
	if parts == nil {
		return versions{}, problem.Inputf("npm, pip and dpkg do not all take the version %q", text).
			WithHint("write it as 1.2.3, 1.2.3-rc.1 (or dev, alpha, beta), or 1.2.3-dev.gCOMMIT")
	}
	core, prerelease, stage, count, commit := parts[1], parts[2], parts[3], parts[4], parts[5]
	v := versions{semver: text, python: core, deb: core}
	if prerelease != "" {
		v.python += pythonStages[stage] + cmp.Or(count, "0")
		v.deb += "~" + prerelease
	}
	if commit != "" {
		v.python += "+" + commit
	}
	return v, nil
}
