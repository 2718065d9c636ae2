package declaration

import "slices"

// Subset returns the plan with only the given examples, in ascending order, and
// those whose answers they reuse. An example may be given twice. All files stay.
func (p Plan) Subset(examples []int) Plan {
	times := make([]int, len(p.Examples))
	for _, i := range examples {
		times[i]++
	}
	for i, example := range slices.Backward(p.Examples) {
		for _, reuse := range example.Reuse {
			if times[i] > 0 {
				times[reuse.Example] = max(times[reuse.Example], 1)
			}
		}
	}
	part := p
	part.Files, part.Examples = slices.Clone(p.Files), nil
	// moved holds the new index of each example.
	moved := make([]int, len(p.Examples))
	for i, example := range p.Examples {
		part.Files = append(part.Files, example.Files...)
		example.Files = nil
		moved[i] = len(part.Examples)
		example.Reuse = slices.Clone(example.Reuse)
		for r, reuse := range example.Reuse {
			example.Reuse[r].Example = moved[reuse.Example]
		}
		part.Examples = append(part.Examples, slices.Repeat([]Example{example}, times[i])...)
	}
	return part
}
