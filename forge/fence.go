package forge

import "context"

type fenceKey struct{}

// WithFence has each write to a forge ask first whether it may still be made.
// A write can wait long for its turn, and its worker may be given up for dead meanwhile.
func WithFence(ctx context.Context, allows func(context.Context) error) context.Context {
	return context.WithValue(ctx, fenceKey{}, allows)
}

// Fence returns why a write must not be sent now, if that is so.
func Fence(ctx context.Context) error {
	if allows, ok := ctx.Value(fenceKey{}).(func(context.Context) error); ok {
		return allows(ctx)
	}
	return nil
}
