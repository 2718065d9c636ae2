package dataflow

import (
	"slices"
	"strconv"
)

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func filtered[T any](items []T, keep func(T) bool) []T {
	var out []T
	for _, item := range items {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func allEqual[T comparable](items []T) bool {
	return every(items, func(item T) bool { return item == items[0] })
}

func distinct[T comparable](items []T) int { return len(setOf(items)) }

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// keyOf returns a string that only an equal list has. A separator would not do,
// since traffic may hold any byte.
func keyOf(texts []string) string {
	var key []byte
	for _, text := range texts {
		key = append(strconv.AppendInt(key, int64(len(text)), 10), ':')
		key = append(key, text...)
	}
	return string(key)
}

// groups collects items by key, and remembers the order in which the keys came.
type groups[K comparable, V any] struct {
	keys  []K
	items map[K][]V
}

func (g *groups[K, V]) add(key K, item V) {
	if g.items == nil {
		g.items = map[K][]V{}
	}
	if g.items[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.items[key] = append(g.items[key], item)
}

// withName appends a name that the list lacks.
func withName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
