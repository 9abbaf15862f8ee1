needs: go
files:
  go.mod: "module lib\n\ngo 1.21\n"
  lib.go: "package lib\n\nimport (\n\t\"io\"\n\t\"sort\"\n\t\"strings\"\n)\n\nvar _, _, _ = io.EOF, sort.Ints, strings.Cut\n\n@source"
  old_test.go: "package lib\n\nimport (\n\t\"strings\"\n\t\"testing\"\n)\n\n@old"
  new_test.go: "package lib\n\nimport (\n\t\"strings\"\n\t\"testing\"\n)\n\n@new"
test: "func Test_@name(t *testing.T) {\n\tif !(@body) {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n\n"
fixes:
  - shows: crash ^Merge\(nil,
    base: |
      func Merge(a, b map[string]int) map[string]int {
      	out := map[string]int{}
      	for _, m := range []map[string]int{b, a} {
      		for k, v := range m {
      			out[k] = v
      		}
      	}
      	return out
      }
    wrong: |
      func Merge(a, b map[string]int) map[string]int {
      	for k, v := range b {
      		a[k] = v
      	}
      	return a
      }
    right: |
      func Merge(a, b map[string]int) map[string]int {
      	out := map[string]int{}
      	for _, m := range []map[string]int{a, b} {
      		for k, v := range m {
      			out[k] = v
      		}
      	}
      	return out
      }
    old: 'len(Merge(map[string]int{"x": 1}, map[string]int{"y": 2})) == 2'
    new: 'Merge(map[string]int{"x": 1}, map[string]int{"x": 2})["x"] == 2'
  - shows: mutates ^Median\(\[\]int\{
    base: func Median(values []int) int { return values[len(values)/2] }
    wrong: |
      func Median(values []int) int {
      	sort.Ints(values)
      	return values[len(values)/2]
      }
    right: |
      func Median(values []int) int {
      	sorted := append([]int{}, values...)
      	sort.Ints(sorted)
      	return sorted[len(sorted)/2]
      }
    old: Median([]int{1, 2, 3}) == 2
    new: Median([]int{3, 1, 2}) == 2
  - shows: crash ^Clip\(
    base: |
      func Clip(text string, n int) string {
      	if len(text) <= n || n < 0 {
      		return text
      	}
      	return text[:n] + "..."
      }
    wrong: |
      func Clip(text string, n int) string {
      	if len(text) <= n || n < 0 {
      		return text
      	}
      	return text[:n-3] + "..."
      }
    right: |
      func Clip(text string, n int) string {
      	if len(text) <= n || n < 0 {
      		return text
      	}
      	return text[:max(n-3, 0)] + "..."
      }
    old: Clip("short", 9) == "short"
    new: Clip("a long text", 7) == "a lo..."
  - shows: same-crash ^Value\(
    base: func Value(pair string) string { return strings.Split(pair, "=")[1] }
    wrong: |
      func Value(pair string) string {
      	if pair == "" {
      		return ""
      	}
      	return strings.Split(pair, "=")[1]
      }
    right: |
      func Value(pair string) string {
      	_, value, _ := strings.Cut(pair, "=")
      	return value
      }
    old: Value("a=b") == "b"
    new: Value("") == ""
  - shows: 'crash ^&lib.Ring\{.*\}\.At\(-'
    base: |
      type Ring struct{ items []string }

      func (r *Ring) At(i int) string {
      	if i < 0 || i >= len(r.items) {
      		return ""
      	}
      	return r.items[i]
      }
    wrong: |
      type Ring struct{ items []string }

      func (r *Ring) At(i int) string { return r.items[i%len(r.items)] }
    right: |
      type Ring struct{ items []string }

      func (r *Ring) At(i int) string {
      	if i < 0 || len(r.items) == 0 {
      		return ""
      	}
      	return r.items[i%len(r.items)]
      }
    old: (&Ring{[]string{"p", "q"}}).At(1) == "q"
    new: (&Ring{[]string{"p", "q"}}).At(2) == "p"
  - shows: 'crash ^Pages\(lib.Query\{Total: \d+, Size: 0\}\)'
    base: |
      type Query struct{ Total, Size int }

      func Pages(q Query) int { return divide(q.Total, q.Size) }

      func divide(a, b int) int { return a / max(b, 1) }
    wrong: |
      type Query struct{ Total, Size int }

      func Pages(q Query) int { return divide(q.Total, q.Size) }

      func divide(a, b int) int { return (a + b - 1) / b }
    right: |
      type Query struct{ Total, Size int }

      func Pages(q Query) int { return divide(q.Total, q.Size) }

      func divide(a, b int) int { return (a + max(b, 1) - 1) / max(b, 1) }
    old: Pages(Query{10, 5}) == 2
    new: Pages(Query{11, 5}) == 3
  - shows: value ^Largest\(.*-
    base: |
      func Largest[T int | float64](values ...T) (best T) {
      	for i, v := range values {
      		if i == 0 || v > best && i < len(values)-1 {
      			best = v
      		}
      	}
      	return best
      }
    wrong: |
      func Largest[T int | float64](values ...T) (best T) {
      	for _, v := range values {
      		best = max(best, v)
      	}
      	return best
      }
    right: |
      func Largest[T int | float64](values ...T) (best T) {
      	for i, v := range values {
      		if i == 0 || v > best {
      			best = v
      		}
      	}
      	return best
      }
    old: Largest(3, 1) == 3
    new: Largest(1, 3) == 3
  # A copy of its test with a negative literal does not build.
  - shows: 'crash ^&lib.Share\{.*people: 0\}\.Each\(\)'
    base: |
      type Share struct{ cents, people uint }
      func NewShare(cents, people uint) *Share { return &Share{cents, people} }
      func (s *Share) Each() uint { return s.cents / max(1, s.people) }
    wrong: |
      type Share struct{ cents, people uint }
      func NewShare(cents, people uint) *Share { return &Share{cents, people} }
      func (s *Share) Each() uint { return (s.cents + s.people - 1) / s.people }
    right: |
      type Share struct{ cents, people uint }
      func NewShare(cents, people uint) *Share { return &Share{cents, people} }
      func (s *Share) Each() uint { return (s.cents + max(1, s.people) - 1) / max(1, s.people) }
    old: 'NewShare(10, 2).Each() == 5'
    new: 'NewShare(10, 3).Each() == 4'
  - shows: 'crash ^First\(strings.NewReader\(""\)\)'
    base: |
      func First(r io.Reader) string { text, _ := io.ReadAll(r); return strings.Split(string(text), " ")[0] }
    wrong: |
      func First(r io.Reader) string { text, _ := io.ReadAll(r); return strings.Fields(string(text))[0] }
    right: |
      func First(r io.Reader) string { text, _ := io.ReadAll(r); return append(strings.Fields(string(text)), "")[0] }
    old: 'First(strings.NewReader("a b")) == "a"'
    new: 'First(strings.NewReader(" a")) == "a"'
