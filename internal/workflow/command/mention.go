package command

import (
	"regexp"
	"strings"
)

// Bot is the login of the account that proofmill works as.
type Bot string

// AnyBot takes every mention for its own. It sifts comments where the account's name is not at hand.
const AnyBot Bot = "*"

var mention = regexp.MustCompile(`^@([\w.-]*\w)(?:\[bot\])?[:,]?(?:\s+|$)`)

// addressee reports whether a text starts with a mention, and whether that is the bot's. rest is what follows the mention.
func (b Bot) addressee(text string) (rest string, mentions, isBot bool) {
	found := mention.FindStringSubmatch(text)
	if found == nil {
		return text, false, false
	}
	name := found[1]
	return text[len(found[0]):], true, b == AnyBot || strings.EqualFold(name, strings.TrimSuffix(string(b), "[bot]")) || strings.EqualFold(name, "proofmill")
}

// IsAddressed reports whether a comment starts by mentioning the bot.
func (b Bot) IsAddressed(body string) bool {
	_, _, isBot := b.addressee(ownWords(body))
	return isBot
}
