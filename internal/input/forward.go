package input

import (
	"encoding/json"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// Markers is [MarkersOf] for arguments that are encoded.
func Markers(arguments json.RawMessage) []evidence.Marker { return MarkersOf(jsontree.Of(arguments)) }
