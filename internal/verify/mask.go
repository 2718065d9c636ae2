package verify

import (
	"encoding/json"
	"maps"
	"reflect"

	"saydo/internal/dataflow"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// masker hides the user's values and host paths.
func (q *Inquiry) masker() *dataflow.Masker {
	private := map[string]string{}
	for _, secret := range q.setup.Secrets {
		for _, value := range secret.Values {
			if secret.Kind == evidence.Real {
				private[value] = "[" + secret.Name + "]"
			}
		}
	}
	maps.Copy(private, q.setup.Server.Private)
	return dataflow.NewMasker(private)
}

// Masked returns a copy of v, which is plain data, without the user's values. A
// server can put them in any text that it controls, so every string is masked
// and a new field cannot be forgotten. Named string types are our own vocabulary, and stay.
func Masked[T any](q *Inquiry, v T) T {
	return masked(reflect.ValueOf(v), q.masker().Mask).Interface().(T)
}

func masked(v reflect.Value, mask func(string) string) reflect.Value {
	switch value := v.Interface().(type) {
	case string:
		return reflect.ValueOf(mask(value))
	case json.RawMessage:
		if tree := jsontree.Of(value); tree != nil && maskTree(tree, mask) {
			return reflect.ValueOf(json.RawMessage(tree.Compact()))
		}
		return v
	}
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	switch {
	case v.IsZero():
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				out.Field(i).Set(masked(v.Field(i), mask))
			}
		}
	case v.Kind() == reflect.Slice:
		out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(masked(v.Index(i), mask))
		}
	case v.Kind() == reflect.Map:
		out.Set(reflect.MakeMap(v.Type()))
		for key, value := range v.Seq2() {
			out.SetMapIndex(masked(key, mask), masked(value, mask))
		}
	case v.Kind() == reflect.Pointer:
		out.Set(reflect.New(v.Type().Elem()))
		out.Elem().Set(masked(v.Elem(), mask))
	}
	return out
}

// maskTree masks names and values in place, and reports whether any changed.
func maskTree(n *jsontree.Node, mask func(string) string) (changed bool) {
	if name := mask(n.Name); name != n.Name {
		n.Name, changed = name, true
	}
	if text := mask(n.Text); text != n.Text {
		n.Kind, n.Text, changed = '"', text, true
	}
	for _, child := range n.Children {
		changed = maskTree(child, mask) || changed
	}
	return changed
}
