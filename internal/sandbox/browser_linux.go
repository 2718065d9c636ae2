package sandbox

import (
	_ "embed"
	"os"
	"path"
)

// browserFlags is the folder of scripts from which Debian's launcher of Chromium takes its flags.
const browserFlags = "/etc/chromium.d"

//go:embed browser_flags.sh
var ourBrowserFlags []byte

// addBrowserFlags shows the host's scripts one by one, so that the folder can hold one of ours too.
func (v *view) addBrowserFlags(root string) error {
	scripts, _ := os.ReadDir(browserFlags) // What cannot be read is left out, as elsewhere in /etc.
	ours := File{Path: path.Join(root, browserFlags, "in-sandbox"), Data: ourBrowserFlags}
	if err := ours.place(); err != nil {
		return err
	}
	for _, script := range scripts {
		if script.Name() == path.Base(ours.Path) {
			continue
		}
		if err := v.bindFromHost(root, path.Join(browserFlags, script.Name())); err != nil {
			return err
		}
	}
	return nil
}
