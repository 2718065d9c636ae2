package network

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var wsaPoll = windows.NewLazySystemDLL("ws2_32.dll").NewProc("WSAPoll")

// readable reports whether a read would return at once, with bytes, the end or an error.
func readable(fd uintptr) bool {
	const pollReadNormal = 0x0100
	request := struct {
		fd              uintptr
		events, results int16
	}{fd: fd, events: pollReadNormal}
	ready, _, _ := wsaPoll.Call(uintptr(unsafe.Pointer(&request)), 1, 0)
	return int32(ready) != 0
}
