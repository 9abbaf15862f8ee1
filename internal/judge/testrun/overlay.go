package testrun

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// overlay puts files into a checkout for one experiment. It follows no link out of the checkout.
type overlay struct {
	ws *workspace.Workspace
	// originals has what each replaced file held.
	originals map[string][]byte
	// added are the files that were not there.
	added []string
	// made has, for each added file, the outermost part of its path that was not there.
	made []string
}

func (o *overlay) inCheckout(work func(*os.Root) error) error {
	root, err := os.OpenRoot(o.ws.Box.Host(sandbox.Checkout))
	if err != nil {
		return err
	}
	return errors.Join(work(root), root.Close())
}

func (o *overlay) put(name string, content []byte) error {
	original, err := o.ws.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return o.add(name, content)
	}
	if err != nil {
		return err
	}
	if o.originals == nil {
		o.originals = map[string][]byte{}
	}
	o.originals[name] = original
	return o.inCheckout(func(root *os.Root) error { return rewrite(root, name, content) })
}

func (o *overlay) add(name string, content []byte) error {
	return o.inCheckout(func(root *os.Root) error {
		outermost := name
		for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
			if _, err := root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
				outermost = dir
			}
		}
		o.added, o.made = append(o.added, name), append(o.made, outermost)
		return o.ws.Box.WriteFile(sandbox.Checkout, name, content)
	})
}

func (o *overlay) undo() error {
	return o.inCheckout(func(root *os.Root) (err error) {
		for name, content := range o.originals {
			err = errors.Join(err, rewrite(root, name, content))
		}
		for _, name := range o.made {
			err = errors.Join(err, root.RemoveAll(name))
		}
		return err
	})
}

// rewrite keeps a file's owner and mode. A file that the tests removed stays away until the next switch of tree.
func rewrite(root *os.Root, name string, content []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0) // a FIFO would block
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	// Emptying it first would make ext4 flush it to disk on closing.
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}
