package forge

// Access is what a person may do in a repository.
type Access int

// The levels; each includes those before it.
const (
	NoAccess Access = iota
	ReadAccess
	WriteAccess
)

// AccessFrom reads a repository's permissions as forges spell them.
func AccessFrom(pull, push bool) Access {
	switch {
	case push:
		return WriteAccess
	case pull:
		return ReadAccess
	}
	return NoAccess
}
