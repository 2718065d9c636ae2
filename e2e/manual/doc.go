// Package manual tests the documentation: that its commands run and print what it shows, that its links
// lead somewhere, that it stays short, and that the glossary has the reports' words.
//
// The README and the task pages follow these rules:
//
//   - Commands stand in a block marked sh, or in an indented one, one a line. They run in order, in a copy
//     of docs/example. Each must exit with 0, or with N if it ends in "# exits N". One that ends in "&" is
//     a server, and is left running until the page ends.
//   - A block marked text shows what the commands of the block before it print. Lines may be left out or
//     wrapped, "…" stands for any text, and /home/ann is the home folder.
//   - A command that cannot run offline needs a row in notRun, with its reason.
package manual
