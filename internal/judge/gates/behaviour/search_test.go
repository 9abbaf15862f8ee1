package behaviour_test

import (
	"fmt"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/testkit/judgetest"
)

const heading = "const test = require('node:test');\nconst assert = require('node:assert');\n"

func TestAHelperIsReachedFromTheFunctionThatTestsCall(t *testing.T) {
	needSandbox(t)
	f := judgetest.New(t, config.Config{}, files{
		"index.js":         "const rules = require('./rules/all.js');\nexports.run = (text) => rules[0](text);\nexports.other = (text) => text;\n",
		"rules/all.js":     "function words(text) { return text.split(' ').map((w) => w[0] || ''); }\nconst all = [words];\nmodule.exports = all;\n",
		"test/run.test.js": heading + "const { run, other } = require('../index.js');\ntest('runs all', () => assert.equal(run(other('a b')).length, 2));\n",
	})
	head := f.Change(files{"rules/all.js": "function words(text) { return text.split(' ').map((w) => w[0].trim()); }\nconst all = [words];\nmodule.exports = all;\n"})
	verdict := f.Want(behaviour.Gate, head, judge.Unverified, `run(""). Before: [""]. Now: throws TypeError`)
	if compared := behaviour.Extent.Of(&verdict); compared.Functions != 1 || len(compared.NotCompared) > 0 {
		t.Errorf("only the function that runs the change counts: %#v", compared)
	}
}

func TestAnObjectIsVariedThroughTheLiteralsThatBuildIt(t *testing.T) {
	needSandbox(t)
	const cart = "exports.Cart = class Cart {\n  constructor(prices) { this.prices = prices; }\n  total() { return this.prices.reduce((a, b) => a + b%s); }\n};\n"
	f := judgetest.New(t, config.Config{}, files{
		"cart.js":           fmt.Sprintf(cart, ", 0"),
		"test/cart.test.js": heading + "const { Cart } = require('../cart.js');\ntest('adds', () => {\n  assert.equal(new Cart([1, 2]).total(), 3);\n});\n",
	})
	f.Want(behaviour.Gate, f.Change(files{"cart.js": fmt.Sprintf(cart, "")}), judge.Unverified, "Cart {prices: []}.total(). Before: 0. Now: throws TypeError")
}

func TestARowIsReplayedAloneByItsID(t *testing.T) {
	f := project(t, "exports.f = (n) => n;\nexports.g = (n) => n;\n", "[calc.f(1), calc.g(1)]")
	head := changed(f, "exports.f = (n) => Math.abs(n);\nexports.g = (n) => n || 1;\n")
	verdict := f.Judge(head, behaviour.Gate)
	rows := behaviour.Differences.Of(&verdict)
	last := rows[len(rows)-1]
	f.Must(judge.With(f.Context(), f.Workbench(), judge.Request{Head: head}, func(pass *judge.Pass) error {
		again, err := behaviour.Replay(f.Context(), pass, last.ID)
		if len(again.Differences) != 1 || again.Differences[0].Sentence() != last.Sentence() || again.Inputs >= behaviour.Extent.Of(&verdict).Inputs {
			t.Errorf("want only %+v, from fewer inputs; got %+v", last, again)
		}
		return err
	}))
}

func TestAChangeInsideALongStringChangesItsFunction(t *testing.T) {
	f := project(t, "exports.f = () => `one\ntwo\nthree`;\n", "calc.f()")
	verdict := f.Judge(changed(f, "exports.f = () => `one\n2\nthree`;\n"), behaviour.Gate)
	if rows := behaviour.Differences.Of(&verdict); len(rows) != 1 || rows[0].After != `"one\n2\nthree"` {
		t.Errorf("%+v, %+v", rows, verdict.LeftOut)
	}
}
