package crash

import (
	"context"

	"saydo/internal/home"
)

// Watch is the former name of [Guard].
func Watch(ctx context.Context, folders home.Folders, work func(context.Context) error) error {
	return Guard(ctx, folders, work)
}
