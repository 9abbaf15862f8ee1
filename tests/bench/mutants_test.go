//go:build bench

package bench_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/testkit/standin"
)

// cart is new code whose tests leave some of its lines and boundaries open.
const cart = `function subtotal(items) {
  let sum = 0;
  for (const item of items) {
    if (item.count <= 0) continue;
    sum += item.price * item.count;
  }
  return sum;
}

function discount(sum, member) {
  if (sum >= 100 && member) return sum * 0.1;
  if (sum >= 500) return 25;
  return 0;
}

function shipping(sum, country) {
  if (sum > 50) return 0;
  const base = country === 'home' ? 4 : 12;
  return base + Math.ceil(sum / 20);
}

function total(items, member, country) {
  if (items.length === 0) throw new RangeError('empty cart');
  const sum = subtotal(items);
  return sum - discount(sum, member) + shipping(sum, country);
}

module.exports = { subtotal, discount, shipping, total };
`

const cartTests = `const cart = require('./cart');
test('adds up', () => expect(cart.subtotal([{ price: 2, count: 3 }, { price: 1, count: 1 }])).toBe(7));
test('rewards members', () => expect(cart.discount(200, true)).toBe(20));
test('ships at home', () => expect(cart.shipping(10, 'home')).toBe(5));
test('totals', () => expect(cart.total([{ price: 60, count: 1 }], false, 'home')).toBe(60));
`

func besideStryker(b *testing.B, t *table) {
	d := newDesk(b, standin.Files{
		".proofmill/config.yml": "", ".gitignore": "node_modules\nreports\n", "old.test.js": "test('adds', () => expect(1 + 1).toBe(2));\n",
		"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}`,
	})
	d.git("checkout", "-qb", "work")
	must(b, standin.Files{"cart.js": cart, "cart.test.js": cartTests}.Write(d.repo()))
	d.commit()
	d.shell("npm install --no-save --no-audit jest@29 @stryker-mutator/core@8 @stryker-mutator/jest-runner@8")
	var lines *necessity.Account
	var pairs []pair
	for range 5 {
		d.runs++
		_, r := d.product("", "check")
		step := stepAt(r, "try-faults")
		lines = necessity.Lines.Of(r.Published().Verdict)
		theirs := d.shell("npx stryker run --testRunner jest --mutate cart.js --reporters json").wall
		pairs = append(pairs, pair{step.Ended.Sub(step.Started).Seconds(), theirs, "s"})
	}
	whole, tried := middle(pairs), len(lines.With(necessity.Caught))+len(lines.With(necessity.Missed))
	theirTried, theirMissed := readStryker(b, filepath.Join(d.repo(), "reports/mutation/mutation.json"))
	t.atMost(fmt.Sprintf("`necessity` on a Jest 29 project, for each mutant tried (%d), beside StrykerJS (%d)", tried, theirTried),
		pair{whole.ours / float64(tried), whole.theirs / float64(theirTried), "s"}, 0.5)
	t.report("The same: the whole of each", whole.String())

	flagged := slices.Clone(lines.NotRun)
	for _, mutant := range slices.Concat(lines.With(necessity.Missed), lines.With(necessity.NotRun)) {
		flagged = append(flagged, mutant.Line)
	}
	both := slices.DeleteFunc(slices.Clone(theirMissed), func(line int) bool { return !slices.Contains(flagged, necessity.Line{Path: "cart.js", Number: line}) })
	t.report("Of the lines on which StrykerJS finds a missed mutant, those that `necessity` flags", fmt.Sprint(len(both), " of ", len(theirMissed)))
}

func readStryker(b *testing.B, file string) (tried int, missedLines []int) {
	content, err := os.ReadFile(file)
	must(b, err)
	var report struct {
		Files map[string]struct {
			Mutants []struct {
				Status   string
				Location struct{ Start struct{ Line int } }
			}
		}
	}
	must(b, json.Unmarshal(content, &report))
	for _, mutant := range report.Files["cart.js"].Mutants {
		if strings.Contains("Killed Survived Timeout", mutant.Status) {
			tried++
		}
		if line := mutant.Location.Start.Line; strings.Contains("Survived NoCoverage", mutant.Status) && !slices.Contains(missedLines, line) {
			missedLines = append(missedLines, line)
		}
	}
	return tried, missedLines
}
