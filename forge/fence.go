package forge

import "context"

type fenceKey struct{}

// WithFence makes each write to a forge ask first whether it is still allowed. A write can
// wait long for its turn, and its worker may lose the lease meanwhile.
func WithFence(ctx context.Context, allows func(context.Context) error) context.Context {
	return context.WithValue(ctx, fenceKey{}, allows)
}

// Fence returns an error if a write must not be sent now.
func Fence(ctx context.Context) error {
	if allows, ok := ctx.Value(fenceKey{}).(func(context.Context) error); ok {
		return allows(ctx)
	}
	return nil
}
