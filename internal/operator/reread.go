package operator

// Reread returns the forge with its secrets as their files now stand.
// One that cannot be read, as while it is being replaced, stays as it was.
func (f Forge) Reread() Forge {
	for _, secret := range f.secretFiles() {
		before := *secret.value
		if secret.read() != nil {
			*secret.value = before
		}
	}
	return f
}
