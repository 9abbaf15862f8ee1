package judge

import (
	"context"
	"sync"
)

// Fact is something that several gates need to know. It is computed once for each pass, and must not be changed.
type Fact[T any] struct {
	find func(context.Context, *Pass) (T, error)
}

// NewFact defines a fact.
func NewFact[T any](find func(context.Context, *Pass) (T, error)) *Fact[T] { return &Fact[T]{find} }

// Of returns the fact for a pass.
func (f *Fact[T]) Of(ctx context.Context, p *Pass) (T, error) {
	return once(p, f, func() (T, error) { return f.find(ctx, p) })
}

// Need is a fact of any type.
type Need interface {
	compute(context.Context, *Pass)
}

func (f *Fact[T]) compute(ctx context.Context, p *Pass) {
	_, _ = f.Of(ctx, p) // the gate that asks for the fact gets the error
}

type memo struct {
	once  sync.Once
	value any
	err   error
}

func once[T any](p *Pass, key any, find func() (T, error)) (T, error) {
	p.mu.Lock()
	m := p.memos[key]
	if m == nil {
		m = &memo{}
		p.memos[key] = m
	}
	p.mu.Unlock()
	m.once.Do(func() { m.value, m.err = find() })
	value, _ := m.value.(T)
	return value, m.err
}
