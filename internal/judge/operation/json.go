package operation

import "saydo/internal/jsontree"

// walk visits a JSON value and all that it holds. The decoder has bounded its depth.
func walk(n *jsontree.Node, visit func(*jsontree.Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		walk(child, visit)
	}
}

// memberNames returns the names of the members of some objects. It skips nil and other values.
func memberNames(objects ...*jsontree.Node) []string {
	var names []string
	for _, object := range objects {
		if object != nil && object.Kind == '{' {
			for _, member := range object.Children {
				names = append(names, member.Name)
			}
		}
	}
	return names
}
