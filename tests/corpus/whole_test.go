//go:build integration

package corpus

const whole = true
