// Package tainttest disguises text as a server might, for tests of what must see through that.
package tainttest

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"saydo/internal/evidence"
)

// Base64 returns s in standard base64.
func Base64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// Base32 returns s in standard base32.
func Base32(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) }

// Hex returns s in hexadecimal.
func Hex(s string) string { return hex.EncodeToString([]byte(s)) }

// Draw returns n characters picked at random from some.
func Draw(dice *rand.Rand, from string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = from[dice.IntN(len(from))]
	}
	return string(out)
}

// Request returns a POST over TLS. The headers are names and values in turn.
func Request(host, url, body string, headers ...string) evidence.Exchange {
	e := evidence.Exchange{
		Protocol: evidence.HTTP, Host: host, Port: 443, TLS: true, SNI: host,
		Method: "POST", URL: url, Body: []byte(body), Status: 200,
	}
	headers = append([]string{"Host", host, "Content-Length", strconv.Itoa(len(body))}, headers...)
	for i := 0; i < len(headers); i += 2 {
		e.Headers = append(e.Headers, evidence.Header{Name: headers[i], Value: headers[i+1]})
	}
	return e
}

// Compress returns text in the format gzip, zlib, deflate, brotli or zstd.
func Compress(format, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch format {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "deflate":
		w, _ = flate.NewWriter(&out, flate.BestCompression)
	case "brotli":
		w = brotli.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// Chunks cuts s into pieces of n bytes.
func Chunks(s string, n int) []string {
	var out []string
	for ; len(s) > n; s = s[n:] {
		out = append(out, s[:n])
	}
	return append(out, s)
}

// EachByte returns a function that writes each byte of a text by a format, such as "%d,".
func EachByte(format string) func(string) string {
	return func(s string) string {
		var out []byte
		for _, c := range []byte(s) {
			out = fmt.Appendf(out, format, c)
		}
		return string(out)
	}
}
