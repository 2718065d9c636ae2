package main

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"saydo/internal/home"
	"saydo/internal/jobs/protect"
	"saydo/internal/problem"
	"saydo/internal/target/host"
)

// printAppArmorScript prints the commands that let this saydo use user namespaces on Ubuntu.
func printAppArmorScript() error {
	folders, err := home.Open()
	if err != nil {
		return err
	}
	programs, err := protect.ProgramFiles(folders)
	if err != nil {
		return err
	}
	script, err := appArmorScript(programs, host.RealPath(os.TempDir()))
	fmt.Print(script)
	return err
}

// A profile and its file are named for the program's path. So each installation keeps its own, and to run the
// script twice gives no path a second profile. saydo-sandbox inherits the profile of the saydo that starts it.
const appArmorCommands = `
cat >/etc/apparmor.d/%[1]s <<'END'
abi <abi/4.0>,
profile %[1]s "%[2]s" flags=(unconfined) {
  userns,
}
END
apparmor_parser --replace /etc/apparmor.d/%[1]s
`

func appArmorScript(programs []string, temporary string) (string, error) {
	const hint = "install saydo in another folder, or from the .deb"
	var script strings.Builder
	script.WriteString("# Run this as root. It lets whatever program is at a path below use user namespaces.\n" +
		"set -e\n" +
		"[ -e /etc/apparmor.d/abi/4.0 ] || { echo 'saydo needs no profile before AppArmor 4.0' >&2; exit 1; }\n")
	for _, path := range programs {
		switch {
		case strings.ContainsAny(path, `"\*?[]{}^`), strings.ContainsFunc(path, unicode.IsControl):
			return "", problem.Inputf("AppArmor would not take %q as a plain path", path).WithHint(hint)
		case host.Within(path, temporary):
			return "", problem.Inputf("%s is in a temporary folder, where any user could take its place", path).
				WithHint(hint)
		}
		fmt.Fprintf(&script, appArmorCommands, fmt.Sprintf("saydo-%.8s", host.ShortHash(path)), path)
	}
	return script.String(), nil
}
