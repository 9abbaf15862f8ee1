package sandbox_test

const callsArg = "try-system-calls"

// macOS has no filter to try.
func tryCalls() {}
