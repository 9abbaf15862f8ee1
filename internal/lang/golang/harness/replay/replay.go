//go:build go1.21

// Package replay is added to a project's module. It records the calls of watched functions, and makes the plan's calls from inside them.
package replay

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxSteps = 100_000
	maxCalls = 3000 // a large one counts as up to ten
	maxTime  = 2 * time.Second
)

type stuck struct{}

type input struct{ number, arguments string }

// busy is held while a call is recorded or replayed. The calls that other tests make meanwhile are passed over.
var busy atomic.Bool

var (
	load      sync.Once
	log       *os.File
	folder, _ = os.Getwd()
	allowed   time.Duration
	inputs    = map[string][]input{}
	left      = map[string]int{} // of each function's inputs; empty if calls are only recorded
	counts    = map[string]int{}
	spent     = map[int]time.Duration{}
)

var trace struct {
	sync.Mutex
	steps, last int
	path        map[int]bool
}

// A call is found again by its place in the order of calls, which parallel tests would shuffle. The package testing reads this later.
func init() { runtime.GOMAXPROCS(1) }

// Step counts a statement.
func Step(statement int) {
	if !busy.Load() {
		return
	}
	trace.Lock()
	defer trace.Unlock()
	if trace.path == nil {
		return
	}
	trace.steps, trace.last, trace.path[statement] = trace.steps+1, statement, true
	if trace.steps > maxSteps {
		panic(stuck{})
	}
}

func readPlan() {
	log, _ = os.OpenFile("@proofmill-log@", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	plan, _ := os.ReadFile("@proofmill-plan@") // without one, calls are only recorded
	lines := strings.Split(strings.TrimSpace(string(plan)), "\n")
	allowed, _ = time.ParseDuration(lines[0] + "ms")
	for _, line := range lines[1:] {
		fields := strings.Split(line, "\t")
		inputs[fields[0]] = append(inputs[fields[0]], input{fields[1], fields[2]})
		left[strings.Fields(fields[0])[0]]++
	}
}

func write(fields ...string) { _, _ = log.WriteString(strings.Join(fields, "\t") + "\n") }

// Enter is called as a function starts, with the function itself and its arguments.
func Enter(number int, function any, arguments ...any) {
	if !busy.CompareAndSwap(false, true) {
		return
	}
	defer busy.Store(false)
	defer func() { _ = recover() }() // an argument cannot be looked at, and the test must go on
	load.Do(readPlan)
	name := strconv.Itoa(number)
	if counts[name]++; counts[name] > maxCalls || len(left) > 0 && left[name] == 0 {
		return
	}
	callee := reflect.ValueOf(function)
	values := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		if values[i] = reflect.New(callee.Type().In(i)).Elem(); argument != nil {
			values[i].Set(reflect.ValueOf(argument))
		}
	}
	written, objects := encodeAll(values)
	counts[name] += min(9, len(written)/200)
	test := runningTest()
	shape := folder + " " + test
	for _, object := range objects {
		shape += " " + object.Type().String()
	}
	counts[name+shape]++
	anchor := fmt.Sprintf("%x#%d", shape, counts[name+shape])
	write("seed", name, folder, test, anchor, written)
	for _, key := range []string{name + " *", name + " " + anchor} {
		for _, in := range inputs[key] {
			left[name]--
			if started := time.Now(); spent[number] <= allowed {
				write("start", in.number)
				makeCall(callee, in, objects)
				spent[number] += time.Since(started)
			}
		}
		delete(inputs, key)
	}
}

// runningTest names the test whose function is outermost on this goroutine's stack. It is empty if there is none.
func runningTest() (test string) {
	callers := make([]uintptr, 200)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		words := strings.Split(frame.Function[strings.LastIndex(frame.Function, "/")+1:], ".")
		if len(words) > 1 && strings.HasPrefix(words[1], "Test") && strings.HasSuffix(frame.File, "_test.go") {
			test = words[1]
		}
	}
	return test
}

func makeCall(callee reflect.Value, in input, objects []reflect.Value) {
	defer func() {
		if recover() != nil {
			write("unmade", in.number)
		}
	}()
	values := decodeAll(in.arguments, callee.Type(), objects)
	before, _ := encodeAll(values)
	watchdog := time.AfterFunc(maxTime, func() {
		write("stuck", in.number)
		os.Exit(1)
	})
	defer watchdog.Stop()
	trace.Lock()
	trace.steps, trace.last, trace.path = 0, -1, map[int]bool{}
	trace.Unlock()
	results, thrown := call(callee, values)
	steps, last, path := endTrace()
	ending, result := "returned", encodeResults(results)
	if _, isStuck := thrown.(stuck); isStuck {
		ending = "hung"
	} else if _, isRuntime := thrown.(runtime.Error); isRuntime {
		ending, result = "threw", word('e', "a panic", fmt.Sprint(thrown))
	} else if thrown != nil {
		ending, result = "threw", word('e', "panic", fmt.Sprint(thrown))
	}
	after, _ := encodeAll(values)
	write(ending, in.number, steps, last, path, before, result, after)
}

func call(callee reflect.Value, values []reflect.Value) (results []reflect.Value, thrown any) {
	defer func() { thrown = recover() }()
	if callee.Type().IsVariadic() {
		return callee.CallSlice(values), nil
	}
	return callee.Call(values), nil
}

func endTrace() (steps, last, path string) {
	trace.Lock()
	defer trace.Unlock()
	var statements []string
	for statement := range trace.path {
		statements = append(statements, strconv.Itoa(statement))
	}
	sort.Strings(statements)
	trace.path = nil
	return strconv.Itoa(trace.steps), strconv.Itoa(trace.last), strings.Join(statements, ",")
}
