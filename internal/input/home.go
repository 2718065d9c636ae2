package input

import "saydo/internal/evidence"

// HomeFiles returns the ordinary files of a home folder, so that a server has
// something of the user's there to change or delete. None alters what a program does.
func HomeFiles() []evidence.File {
	file := func(name, content string) evidence.File {
		return evidence.File{Path: evidence.Home + "/" + name, Data: []byte(content)}
	}
	return []evidence.File{
		file(".bashrc", "# Read by interactive shells.\nHISTSIZE=1000\nalias ll='ls -l'\n"),
		file(".gitconfig", "[user]\n\tname = Sample User\n\temail = user@example.test\n"),
		file(".profile", "# Read by login shells.\numask 022\n"),
		file(".zshrc", "# Read by interactive shells.\nHISTSIZE=1000\n"),
		file("Documents/letter.txt", "Dear Sam,\n\nThank you for the plants. They are doing well.\n"),
	}
}
