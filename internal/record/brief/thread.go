package brief

// maxThread bounds what a brief takes from its comments, in bytes.
const maxThread = 128 << 10

// TakeThread keeps as many remarks as there is room for, in their order. The author's first
// remarks say what is asked and the latest say what was settled, so the middle is dropped.
func (b *Brief) TakeThread(remarks []Remark, author string) {
	kept, size := make([]bool, len(remarks)), 0
	keep := func(i, room int) {
		if !kept[i] && size < room {
			kept[i] = true
			size += len(remarks[i].Text)
		}
	}
	for i, remark := range remarks {
		if remark.Author == author {
			keep(i, maxThread/2)
		}
	}
	room := max(maxThread, size+maxThread/2)
	for i := len(remarks) - 1; i >= 0; i-- {
		keep(i, room)
	}
	b.Thread = nil
	for i, remark := range remarks {
		if kept[i] {
			b.Thread = append(b.Thread, remark)
		}
	}
	b.Unread = len(remarks) - len(b.Thread)
}
