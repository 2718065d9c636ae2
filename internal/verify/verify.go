// Package verify is the main job, end to end: install a server, make it act,
// judge what it did, and write a signed receipt.
package verify
