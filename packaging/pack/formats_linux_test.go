package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

func TestEachInstallerGetsItsOwnSpellingOfAVersion(t *testing.T) {
	for _, want := range []versions{
		{"1.2.3", "1.2.3", "1.2.3"},
		{"0.3.0-dev", "0.3.0.dev0", "0.3.0~dev"},
		{"0.3.0-dev.g0123456", "0.3.0.dev0+g0123456", "0.3.0~dev.g0123456"},
		{"1.0.0-rc.2", "1.0.0rc2", "1.0.0~rc.2"},
		{"1.0.0-beta1", "1.0.0b1", "1.0.0~beta1"},
	} {
		if got, err := spellVersion(want.semver); got != want {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
	for _, bad := range []string{"", "v1.2.3", "1.2", "01.2.3", "1.2.3-nightly", "1.2.3-dev.0123456", "1.2.3 -X a=b"} {
		if got, err := spellVersion(bad); err == nil {
			t.Errorf("%q gave %v", bad, got)
		}
	}
}

func TestEachPlatformsPackagesHoldItsOwnProgramsUnderTheOneName(t *testing.T) {
	testenv.Program(t, "dpkg-deb")
	testenv.Program(t, "uv")
	u := userWithStandIns(t)
	u.sh(`sed -i 's/"name": ".*"/"name": "other-name"/' repo/package.json`)
	for _, c := range []struct{ platform, npm, uv, suffix, deb string }{
		{"linux/amd64", "linux x64", "x86_64-unknown-linux-musl", "", "amd64"},
		{"linux/arm64", "linux arm64", "aarch64-unknown-linux-gnu", "", "arm64"},
		{"darwin/amd64", "darwin x64", "x86_64-apple-darwin", "", ""},
		{"darwin/arm64", "darwin arm64", "aarch64-apple-darwin", "", ""},
		{"windows/amd64", "win32 x64", "x86_64-pc-windows-msvc", ".exe", ""},
		{"windows/arm64", "win32 arm64", "aarch64-pc-windows-msvc", ".exe", ""},
	} {
		u.sh("rm -rf out package wheel deb; repo/packaging/build out -version 1.0.0-rc.1 -platform " + c.platform)
		u.expect("uv pip install --target wheel --python-platform "+c.uv+" out/*.whl", "other-name==1.0.0rc1")
		// Any other member, such as a script or a dependency, would run or fetch something.
		var manifest npmManifest
		decoder := json.NewDecoder(strings.NewReader(u.sh("tar xzf out/*.tgz; cat package/package.json")))
		decoder.DisallowUnknownFields()
		must(t, decoder.Decode(&manifest))
		bin := map[string]string{"other-name": "bin/saydo" + c.suffix}
		folders := []string{"package/bin", "wheel/bin"}
		if c.deb != "" {
			u.expect("dpkg-deb -R out/*.deb deb; cat deb/DEBIAN/control; echo scripts: $(ls deb/DEBIAN).",
				"Package: other-name\nVersion: 1.0.0~rc.1\nArchitecture: "+c.deb, "doctor --apparmor",
				"scripts: control md5sums.")
			folders = append(folders, "deb/usr/bin")
		} else {
			u.sh("! ls out/*.deb && ! ls package/bin/saydo-sandbox*")
		}
		for _, program := range []string{"saydo", "technocore-signer-mcp", "technocore-signer-keygen"} {
			bin[program] = "bin/" + program + c.suffix
			for _, dir := range folders {
				u.expect(dir+"/"+program+c.suffix, program+" for "+c.platform)
			}
		}
		got := fmt.Sprint(manifest.Name, " ", manifest.Version, " ", strings.Join(append(manifest.OS, manifest.CPU...), " "))
		if got != "other-name 1.0.0-rc.1 "+c.npm || !reflect.DeepEqual(manifest.Bin, bin) {
			t.Errorf("%s: the manifest is %+v", c.platform, manifest)
		}
	}
}

func TestNpmAndPipBuildFromAGitAddress(t *testing.T) {
	testenv.Program(t, "npm")
	testenv.Program(t, "python3")
	u := userWithStandIns(t)
	u.sh("cd repo; git init -q; git add .; git -c user.name=Ann -c user.email=ann@example.test commit -qm packaging")
	built := " for " + runtime.GOOS + "/" + runtime.GOARCH
	u.expect(`echo {} >package.json; npm install "git+file://$PWD/repo"; node_modules/.bin/saydo; `+
		`node_modules/.bin/technocore-signer-mcp`, "saydo"+built, "technocore-signer-mcp"+built)
	u.expect(`! npm install -g --prefix "$PWD/global" "git+file://$PWD/repo"`, "add --install-links")
	u.expect(`python3 -m pip install --target wheel "git+file://$PWD/repo"; wheel/bin/saydo`, "saydo"+built)
}

func TestABadRequestIsRefusedBeforeAnythingIsBuilt(t *testing.T) {
	u := userWithStandIns(t)
	for arguments, want := range map[string]string{
		"":                                     "usage: packaging/build DIR",
		"out -platform plan9/386":              "linux/amd64",
		"out -version 1":                       "1.2.3-rc.1",
		"out -platform darwin/arm64 -only deb": `has no package "deb"`,
	} {
		u.expect("! repo/packaging/build "+arguments+" && ! test -e out", want)
	}
	u.expect(`sed -i 's/"name": ".*"/"name": "@a\/b"/' repo/package.json; ! repo/packaging/build out`, `the name "@a/b"`)
}
