// Package taint finds known values in data, however they are encoded, and takes them out of text.
//
// SayDo cannot trace data through a server's code, so it tracks taint by value. It gives the server
// canaries, which are values that the server could not otherwise know: markers in its input, and
// decoy credentials. A canary that turns up in a request, a file or a result shows where that input went.
//
// Call [NewScanner] with the values, and then [Scanner.Scan] on bytes or [Scanner.ScanExchange] on
// what was sent to the network. Call [NewMasker] and [Masker.Mask] to hide values.
//
// # Scanning
//
// A server may disguise a value in two ways, and the scanner meets each from a different side.
//
// An encoding can be undone. Package peel takes the data apart into layers, without being told what
// the encodings are or where they begin: escapes, hex, base32, base64, lists of character codes,
// dumps with offsets, UTF-16 and compression, nested up to [limits.DecodeDepth] deep. The scanner
// searches each layer.
//
// A respelling leaves nothing to recognise and undo, so the scanner respells the value in advance and
// searches for each result, which is called a needle. All needles are matched in one pass, in any ASCII case:
//
//   - In a layer as it stands: the value, the value with "+" for each space, reversed, and in rot13.
//   - In a layer's letters and digits alone, so that no separator hides it: the value, its first
//     characters, and its base64 after the loss of its case, as happens in a host name.
//   - There too, after [Scanner.AddFragments]: fragments from anywhere in the value, once they add up.
//   - Under a repeating XOR key of up to [limits.XORKeyBytes] bytes, which need not be known.
//
// Each of these can match by chance, so the looser ones are kept for values that are long and random
// enough. A value that is all digits, or shorter than six bytes, counts only as a whole word. One with
// fewer than [DistinctiveLength] letters and digits is not reversed, rotated, separated or cut. First
// characters count only if they belong to one value alone, and are not what many values begin with.
//
// A value is reported once, as a [Hit]. The least wrapped find stands, unless a later one is surer: the
// whole value is surer than one under XOR or without its case, and those are surer than first characters.
//
// # What an empty result means
//
// Decoding is bounded in depth, work and size, since the data is the server's. [Scanner.Examine] says
// whether a bound was reached. If one was, the absence of a value shows nothing, and a caller must not
// pass the data as clean. Even a complete scan misses a hash or a real cipher of the value. Package
// dataflow finds those, by comparing runs.
//
// # Masking
//
// A miss in masking publishes a secret, so a [Masker] looks for more than a scanner does. It replaces a
// value as it is written and under escapes; any twelve characters of its hex, base32 or base64, together
// with the rest of that token; any twelve of a random word in it; the password of a URL; and what is left
// of it where text was clipped. Last, it scans each remaining token, and replaces the whole of one that
// decodes to something with a value in it.
//
// It spares what is public in a value: a URL's scheme and host, the folders of a path, and ordinary words.
package taint
