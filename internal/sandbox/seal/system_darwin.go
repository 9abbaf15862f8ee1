package seal

import "golang.org/x/sys/unix"

// reliable is false because a write through a mapping moves the time only later.
func reliable(string) bool { return false }

func modeOf(stat *unix.Stat_t) uint32 { return uint32(stat.Mode) }
