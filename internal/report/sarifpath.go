package report

import (
	"os"
	"path/filepath"
)

// InRepository returns a file's path as [SARIF] needs it, or "" if the file is not in the repository. The path is
// a part of an alert's identity, so it is the same however it was typed, and from whichever folder.
func InRepository(file string) string {
	if file == "" {
		return ""
	}
	path, err := filepath.Rel(resolved(repositoryRoot()), resolved(file))
	if err != nil || !filepath.IsLocal(path) {
		return ""
	}
	return path
}

// repositoryRoot returns a workflow's workspace, or else the top of the current checkout, or else the current folder.
func repositoryRoot() string {
	if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
		return workspace
	}
	for dir := resolved("."); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return "."
}

// resolved makes a path absolute and follows its links, since code scanning cannot show a result in a link.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		return followed
	}
	return path
}
