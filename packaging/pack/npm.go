package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"saydo/internal/problem"
)

type npmManifest struct {
	about
	Version string            `json:"version"`
	OS      []string          `json:"os"`
	CPU     []string          `json:"cpu"`
	Bin     map[string]string `json:"bin"`
	// PreferUnplugged keeps Yarn from leaving the programs in a zip file, where they cannot run.
	PreferUnplugged bool `json:"preferUnplugged"`
}

func npmFileName(r *release) string {
	return fmt.Sprintf("%s-%s-%s-%s.tgz", r.Name, r.version.semver, r.npmOS, r.npmCPU)
}

func writeNPM(r *release, w io.Writer) error {
	// Of several programs, npx runs the one that has the package's name.
	bin := map[string]string{r.Name: "bin/" + r.executable("saydo")}
	for _, name := range r.programNames() {
		if name != initProgram {
			bin[name] = "bin/" + r.executable(name)
		}
	}
	manifest, err := json.MarshalIndent(npmManifest{
		about: r.about, Version: r.version.semver, OS: []string{r.npmOS}, CPU: []string{r.npmCPU},
		Bin: bin, PreferUnplugged: true,
	}, "", "  ")
	if err != nil {
		return err
	}
	files := []file{{"package.json", plain, append(manifest, '\n')}, r.licence}
	return r.writeTarball(w, "package/", append(files, under("bin", r.programs...)...))
}

// checkNPMKeepsIt refuses `npm install -g` from git. npm would link to its temporary clone, delete that, and succeed.
func checkNPMKeepsIt() error {
	fromGit := os.Getenv("_PACOTE_NO_PREPARE_") != ""
	if fromGit && os.Getenv("npm_config_global") == "true" && os.Getenv("npm_config_install_links") != "true" {
		return problem.Inputf("npm would install only a link to a clone that it then deletes").
			WithHint("add --install-links to `npm install -g`")
	}
	return nil
}
