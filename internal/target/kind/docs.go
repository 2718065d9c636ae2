package kind

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/target/host"
)

// A Doc is text in which a server explains how to run it.
type Doc struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// ReadDoc reads a file under root. Its text is empty if the file is missing.
func ReadDoc(root, file string) Doc {
	return Doc{Name: path.Base(file), Text: string(host.ReadInside(root, file, limits.DocBytes))}
}

// ReadDocs returns the README and server.json in a folder under root.
func ReadDocs(root, dir string) []Doc {
	inside, err := os.OpenRoot(root)
	if err != nil {
		return nil
	}
	defer inside.Close()
	entries, _ := fs.ReadDir(inside.FS(), dir)
	var docs []Doc
	for _, e := range entries {
		name := strings.ToLower(e.Name())
		isDoc := strings.TrimSuffix(name, path.Ext(name)) == "readme" || name == "server.json"
		// A link could lead to a secret file in the same folder.
		if isDoc && e.Type().IsRegular() {
			docs = append(docs, ReadDoc(root, path.Join(dir, e.Name())))
		}
	}
	return docs
}
