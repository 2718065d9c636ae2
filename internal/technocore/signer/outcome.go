package signer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"saydo/internal/technocore"
)

type status string

const (
	statusWritten status = "written"
	statusUnknown status = "unknown"
)

// An outcome is how a write ended, unless it is known to have failed: only that is an error.
type outcome struct {
	Status status `json:"status" jsonschema:"written: the service has it. unknown: it may or may not have landed; see detail"`
	Detail string `json:"detail,omitempty"`
}

func unknown(cause error, next string) outcome {
	return outcome{Status: statusUnknown, Detail: fmt.Sprintf("The write may have landed: %v. %s", cause, next)}
}

// pause gives a slow write time to land, and a struggling service time to recover.
func (s *Signer) pause(ctx context.Context, attempt int) error {
	if technocore.Pause(ctx, time.Duration(attempt)*s.backoff) != nil {
		return errors.New("the call ran out of time")
	}
	return nil
}
