// Package opened learns from the kernel which files in a folder are opened or written, by any process.
//
// It sees neither a file whose status alone is asked for, nor a search for a file that does not exist.
package opened

// Paths are from the watched folder, which is ".".
type Paths struct {
	// Files and Folders were opened. A folder is opened to list it.
	Files, Folders map[string]bool
	// Written were made, changed, moved or removed.
	Written map[string]bool
}
