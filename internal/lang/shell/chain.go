package shell

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"proofmill/internal/text/usertext"
)

const (
	// marker starts the line that follows each command's output, with its number and its exit status.
	marker = "::proofmill-step "
	// maxOutput is how much of the end of each command's output is kept.
	maxOutput = 64 << 10
)

// Leaves lists a chain's commands in order, with the commands of its groups.
func Leaves(commands []Command) []Command {
	var leaves []Command
	for _, command := range commands {
		if command.Group == nil {
			leaves = append(leaves, command)
			continue
		}
		for _, leaf := range Leaves(command.Group) {
			leaf.Tolerated = leaf.Tolerated || command.Tolerated
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// Format writes a chain as a person would.
func Format(commands []Command) string {
	var text strings.Builder
	for i, command := range commands {
		switch {
		case i == 0:
		case strings.HasSuffix(commands[i-1].Text, "&"):
			text.WriteString(" ")
		case commands[i-1].Tolerated:
			text.WriteString("; ")
		default:
			text.WriteString(" && ")
		}
		if command.Group != nil {
			command.Text = "(" + Format(command.Group) + ")"
		}
		text.WriteString(command.Text)
	}
	return text.String()
}

// Ending is how one command of a chain ended.
type Ending struct {
	Ran      bool
	ExitCode int
	Output   string
	// Note is what the chain's Probe printed after the command.
	Note string
}

// Chain runs every command of a script, whether or not an earlier command failed, and tells their endings apart.
type Chain struct {
	Commands []Command
	// Rewrite, if set, returns what runs in place of a leaf, given its index. Empty text leaves it out.
	Rewrite func(index int, leaf Command) string
	// Probe, if set, is a command that prints one word after each leaf.
	Probe string

	endings []Ending
	output  []byte
	alone   bool
}

// Script returns the chain for sh. It exits as the first command that failed did.
func (c *Chain) Script() string {
	leaves := Leaves(c.Commands)
	c.endings = make([]Ending, len(leaves))
	c.alone = len(leaves) == 1
	if c.alone {
		return c.text(0, leaves[0])
	}
	var script strings.Builder
	c.write(&script, c.Commands, 0)
	return script.String()
}

func (c *Chain) text(index int, leaf Command) string {
	if c.Rewrite == nil {
		return leaf.Text
	}
	return c.Rewrite(index, leaf)
}

// write returns the index of the leaf after the commands.
func (c *Chain) write(script *strings.Builder, commands []Command, index int) int {
	const keep = `[ "$proofmill_first" != 0 ] || proofmill_first=$proofmill_last` + "\n"
	script.WriteString("proofmill_first=0 proofmill_last=0\n")
	for _, command := range commands {
		if command.Group != nil {
			script.WriteString("(\n")
			index = c.write(script, command.Group, index)
			script.WriteString(")\nproofmill_last=$?\n" + keep)
			continue
		}
		if text := c.text(index, command); text != "" {
			script.WriteString(guarded(command, text))
			fmt.Fprintf(script, "printf '\\n%s%d %%s %%s\\n' $proofmill_last \"%s\"\n%s", marker, index, c.probe(), keep)
			// Whatever follows would run in the wrong folder.
			if words := command.Values(); len(words) > 0 && words[0] == "cd" {
				script.WriteString("[ $proofmill_last = 0 ] || exit $proofmill_last\n")
			}
		}
		index++
	}
	script.WriteString("exit $proofmill_first\n")
	return index
}

// guarded keeps a command from ending the script, and lets it see the status of the command before.
func guarded(command Command, text string) string {
	if command.exits {
		text = "(\n" + text + "\n)"
	}
	if strings.Contains(text, "$?") {
		text = "(exit $proofmill_last)\n" + text
	}
	return text + "\nproofmill_last=$?; set +e\n"
}

func (c *Chain) probe() string {
	if c.Probe == "" {
		return ""
	}
	return "$(" + c.Probe + ")"
}

// Watch takes one line of the script's output, and returns what to log in its place.
func (c *Chain) Watch(line []byte) []byte {
	rest, marked := bytes.CutPrefix(line, []byte(marker))
	var index int
	var ended Ending
	if marked && !c.alone {
		read, _ := fmt.Sscan(string(rest), &index, &ended.ExitCode, &ended.Note) // the note may be absent
		marked = read >= 2 && index >= 0 && index < len(c.endings)
	}
	if !marked || c.alone {
		c.output = append(c.output, line...)
		if len(c.output) > 2*maxOutput {
			c.output = append(c.output[:0], c.output[len(c.output)-maxOutput:]...)
		}
		return line
	}
	// A command can print a marker too, but a marker never undoes a failure.
	ended.ExitCode = cmp.Or(c.endings[index].ExitCode, ended.ExitCode)
	ended.Ran, ended.Output = true, c.endings[index].Output+c.takeOutput()
	c.endings[index] = ended
	return nil
}

func (c *Chain) takeOutput() string {
	output := usertext.Tail(strings.ToValidUTF8(string(bytes.TrimSpace(c.output)), ""), maxOutput)
	c.output = c.output[:0]
	return output
}

// Endings returns how each leaf ended, given the script's own exit status.
func (c *Chain) Endings(exitCode int) []Ending {
	if c.alone {
		return []Ending{{Ran: true, ExitCode: exitCode, Output: c.takeOutput()}}
	}
	return c.endings
}
