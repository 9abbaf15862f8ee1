//go:build !integration

package corpus

const whole = false
