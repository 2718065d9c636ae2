package bundle

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
	"saydo/internal/target/project"
)

// packFolder makes an archive of an unpacked bundle, less its secrets, and returns its path.
// The archive holds no times, so its digest changes only with the files.
func packFolder(job *kind.Job, dir, name string) (string, error) {
	if job.Machine.IsMixed(dir) || !host.IsFile(filepath.Join(dir, ManifestFile)) {
		return "", problem.Inputf("%s is not the folder of a bundle", name).WithHint(fileHint)
	}
	secrets, err := job.Machine.SecretsUnder(dir)
	if err != nil {
		return "", problem.Inputf("%s holds %w", name, err).WithHint("pack it with `mcpb pack`")
	}
	scratch, err := job.Layout.NewScratchDir()
	if err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(scratch, "folder.zip"))
	if err != nil {
		return "", host.CacheProblem(err)
	}
	defer file.Close()
	p := packer{Writer: zip.NewWriter(file)}
	err = p.pack(dir, secrets)
	switch {
	case p.size > limits.BundleBytes:
		return "", tooLarge(name)
	case err != nil:
		return "", problem.Inputf("%s cannot be packed: %w", name, err).WithHint("check its files' permissions")
	}
	return file.Name(), nil
}

// A packer writes a folder's files to a zip.
type packer struct {
	*zip.Writer
	root *os.Root
	size int64
}

func (p *packer) pack(dir string, secrets []string) (err error) {
	p.root, err = os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer p.root.Close()
	isGit := func(name string, _ fs.DirEntry) bool { return name == ".git" }
	_, err = project.Walk{Secrets: secrets, Skips: isGit, Visit: p.add}.Over(p.root)
	return errors.Join(err, p.Close())
}

func (p *packer) add(name string, info fs.FileInfo) error {
	if info.IsDir() {
		return nil
	}
	p.size += info.Size()
	if p.size > limits.BundleBytes {
		return fs.SkipAll
	}
	// A link that leaves the folder, as a virtualenv's do, is no part of the bundle.
	target, notLink := p.root.Readlink(name)
	dir := p.root.Name()
	if notLink == nil && (filepath.IsAbs(target) || !host.Within(host.RealPath(filepath.Join(dir, name)), dir)) {
		return nil
	}
	header := &zip.FileHeader{Name: name}
	header.SetMode(info.Mode().Type() | 0o644 | info.Mode()&0o100)
	to, err := p.CreateHeader(header)
	if err != nil {
		return err
	}
	if notLink == nil {
		_, err = io.WriteString(to, target)
		return err
	}
	from, err := p.root.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.CopyN(to, from, info.Size())
	return err
}
