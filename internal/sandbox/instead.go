package sandbox

// worksAnywhere lists what needs no sandbox.
const worksAnywhere = "these work here: saydo receipt, diff, check, sign, status, registry, verify --url, " +
	"audit --list, and the signer;\n" +
	"so does `saydo verify --no-sandbox`, which runs a server uncontained: use it only on one that you trust"

// instead tells the user of a system that cannot contain a server what they can do.
func instead(goos string) string {
	const limaCommands = "`limactl start --name=saydo template://debian` and `limactl shell saydo`"
	vm := "install Lima (https://lima-vm.io), then run " + limaCommands
	switch goos {
	case "darwin":
		vm = "run `brew install lima`, " + limaCommands
	case "windows":
		vm = "run `wsl --install -d Debian` and `wsl -d Debian`"
	}
	return worksAnywhere + "\nfor a Linux VM, " + vm + ";\nthere, install saydo's package for Linux (docs/install.md)"
}
