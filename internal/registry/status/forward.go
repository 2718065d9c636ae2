package status

import "saydo/receipt"

func envelope(c receipt.Content) []string { return keptPromises(c) }
