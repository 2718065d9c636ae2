package peel

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strconv"
)

// A cellReader appends the bytes that one cell of a dump stands for. It reports false if the cell is not of its kind.
type cellReader func(out, cell []byte) ([]byte, bool)

// cellReaders read what od, xxd and hexdump print. A dump does not say which it needs, so all are tried.
var cellReaders = []cellReader{
	hexCell,
	littleEndianHexCell,
	characterCell,
	numberCell(2, 1),
	numberCell(8, 1),
	numberCell(8, 2),
	numberCell(10, 1),
	numberCell(10, 2),
}

func hexCell(out, cell []byte) ([]byte, bool) {
	longer, err := hex.AppendDecode(out, cell)
	if err != nil {
		return out, false
	}
	return longer, true
}

func littleEndianHexCell(out, cell []byte) ([]byte, bool) {
	longer, ok := hexCell(out, cell)
	slices.Reverse(longer[len(out):])
	return longer, ok
}

// characterCell makes a space of an escape, or of the name of a control character.
func characterCell(out, cell []byte) ([]byte, bool) {
	if len(cell) > 1 {
		return append(out, ' '), len(cell) <= len("nul")
	}
	return append(out, cell...), true
}

// numberCell reads little-endian numbers of size bytes.
func numberCell(base, size int) cellReader {
	return func(out, cell []byte) ([]byte, bool) {
		n, err := strconv.ParseUint(string(cell), base, 8*size)
		if err != nil {
			return out, false
		}
		for i := range size {
			out = append(out, byte(n>>(8*i)))
		}
		return out, true
	}
}

// dumpRows returns what follows the offset in each line that has one.
func dumpRows(data []byte) (rows [][]byte) {
	for line := range bytes.Lines(data) {
		if end := offsetEnd(line); end > 0 {
			rows = append(rows, line[end:])
		}
	}
	return rows
}

// offsetEnd returns where a line's first offset ends, or zero. An offset is hex digits that are padded
// with a zero. It need not begin the line, since a dump's first line may follow a label or a quotation mark.
func offsetEnd(line []byte) int {
	const shortestOffset = 4
	for start := 0; start < len(line); start++ {
		if line[start] != '0' || start > 0 && IsAlphanumeric(line[start-1]) {
			continue
		}
		rest := bytes.TrimPrefix(line[start:], []byte("0x"))
		after := bytes.TrimLeft(rest, digits+lower[:6]+upper[:6])
		cells := bytes.TrimPrefix(after, []byte(":"))
		if len(rest)-len(after) >= shortestOffset && len(cells) > 0 && (cells[0] == ' ' || cells[0] == '\t') {
			return len(line) - len(cells)
		}
	}
	return 0
}

// readDump joins the cells of the rows. It leaves out the column of text that may follow them.
func readDump(rows [][]byte, read cellReader) (out []byte) {
	for _, row := range rows {
		for cell := range bytes.FieldsSeq(row) {
			var ok bool
			if out, ok = read(out, cell); !ok {
				break
			}
		}
	}
	return out
}
