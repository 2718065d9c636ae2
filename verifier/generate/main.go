// Command generate writes the verifier's index.html into the current folder.
package main

import (
	"log"
	"os"

	"saydo/verifier"
)

func main() {
	page, err := verifier.Blank()
	if err == nil {
		err = os.WriteFile("index.html", page, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
