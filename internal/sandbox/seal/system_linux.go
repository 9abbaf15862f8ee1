package seal

import "golang.org/x/sys/unix"

// reliable is false of tmpfs, for example, where a write through a mapping moves no time.
func reliable(dir string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	return stat.Type == unix.EXT4_SUPER_MAGIC || stat.Type == unix.XFS_SUPER_MAGIC || stat.Type == unix.BTRFS_SUPER_MAGIC
}

func modeOf(stat *unix.Stat_t) uint32 { return stat.Mode }
