package operator

// Reread returns the forge with its secrets as their files now stand. A secret that cannot
// be read, as while its file is being replaced, keeps its value.
func (f Forge) Reread() Forge {
	for _, secret := range f.secretFiles() {
		before := *secret.value
		if secret.read() != nil {
			*secret.value = before
		}
	}
	return f
}
