package web

import "saydo/internal/registry"

// revocations sends them all, so that a reader need not say which servers it has.
func (r request) revocations() (reply, error) {
	list := registry.RevocationList{Proofs: []registry.Proof{}}
	list.Extract = registry.Extract{Key: r.key, Checkpoint: r.view.Note, Entries: []registry.Entry{}}
	known, err := r.number("known", -1)
	if err != nil || known == r.view.N {
		return asJSON(list, err)
	}
	list.Entries, err = r.view.Revocations(r.Context())
	for i := 0; i < len(list.Entries) && err == nil; i++ {
		var proof registry.Proof
		proof.Hashes, err = r.view.Inclusion(r.Context(), list.Entries[i].Index, r.view.N)
		list.Proofs = append(list.Proofs, proof)
	}
	return asJSON(list, err)
}
