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
	script, err := appArmorScript(programs)
	fmt.Print(script)
	return err
}

// A program's children inherit its profile. That is how saydo-sandbox gets it, and so does a server with no sandbox.
const appArmorHeading = `# Run this as root. It lets the program at each path below use user namespaces, and all that it starts.
# Whoever can run or replace that program gains them, since "saydo verify --no-sandbox" starts any command.
set -e
[ -e /etc/apparmor.d/abi/4.0 ] || { echo 'saydo needs no profile before AppArmor 4.0' >&2; exit 1; }
`

// A profile and its file are named for the program's path. So each installation keeps its own, and to run the
// script twice gives no path a second profile. With two, the kernel would apply neither, so a path keeps one that
// its user wrote into /etc/apparmor.d/saydo for release 0.2.0.
const appArmorCommands = `
file=/etc/apparmor.d/saydo
if ! grep -qsF -e %[3]s -e %[4]s $file; then
file=/etc/apparmor.d/%[1]s
cat >$file <<'END'
abi <abi/4.0>,
profile %[1]s "%[2]s" flags=(unconfined) {
  userns,
}
END
fi
apparmor_parser --replace $file
echo "Loaded $file. To take it back: sudo apparmor_parser --remove $file && sudo rm $file"
`

func appArmorScript(programs []string) (string, error) {
	const hint = "install saydo from the .deb, or keep it and SAYDO_HOME in other folders"
	var script strings.Builder
	script.WriteString(appArmorHeading)
	for _, path := range programs {
		if strings.ContainsAny(path, `"\*?[]{}^`) || strings.ContainsFunc(path, unicode.IsControl) {
			return "", problem.Inputf("AppArmor would not take %q as a plain path", path).WithHint(hint)
		}
		if open := openToAll(path); open != "" {
			return "", problem.Inputf("any user can write to %s, and so could take the place of %s", open, path).
				WithHint(hint)
		}
		fmt.Fprintf(&script, appArmorCommands, fmt.Sprintf("saydo-%.8s", host.ShortHash(path)), path,
			host.Quote(" "+path+" flags="), host.Quote(` "`+path+`" flags=`))
	}
	return script.String(), nil
}

// openToAll returns the file, or a folder above it, that any user can write to, or "". A sticky folder
// such as /tmp counts, since a profile outlasts what is in it.
func openToAll(file string) string {
	for path := range host.Upward(file) {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o002 != 0 {
			return path
		}
	}
	return ""
}
