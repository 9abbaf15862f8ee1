// Package filter lists the system calls that a sandboxed command may not make.
//
// It takes away what builds and tests do not need and kernel exploits do. A call
// that is taken away fails with an error that programs expect.
package filter
