// Package lies has only tests. They run servers that lie, leak and refuse, and
// their honest twins, through the whole of verify in the real sandbox.
//
// The servers are in testdata, and need nothing but their language. Given --list
// they print their tools and do nothing else; given "honest", most become their twin.
package lies
