package parsed

// Owner says where a token stands. Each field is an index, or -1.
type Owner struct {
	// Statement is the statement whose running shows that the token was reached.
	Statement int
	// Function is the innermost function around the token.
	Function int
}

// Owners places every token. A function's signature belongs to its first statement.
func (f *File) Owners() []Owner {
	owners := make([]Owner, len(f.Tokens))
	var statements, functions []int
	nextStatement, nextFunction := 0, 0
	for i := range owners {
		for ; nextStatement < len(f.Statements) && f.Statements[nextStatement].Start <= i; nextStatement++ {
			statements = append(statements, nextStatement)
		}
		for ; nextFunction < len(f.Functions) && f.Functions[nextFunction].Start <= i; nextFunction++ {
			functions = append(functions, nextFunction)
		}
		statements = stillOpen(statements, func(n int) bool { return f.Statements[n].End > i })
		functions = stillOpen(functions, func(n int) bool { return f.Functions[n].End > i })
		owner := Owner{Statement: last(statements), Function: last(functions)}
		if owner.Function >= 0 {
			function := f.Functions[owner.Function]
			if owner.Statement < 0 || f.Statements[owner.Statement].Start <= function.Body {
				owner.Statement = -1
				if i <= function.Body && nextStatement < len(f.Statements) && function.Holds(f.Statements[nextStatement].Start) {
					owner.Statement = nextStatement
				}
			}
		}
		owners[i] = owner
	}
	return owners
}

func stillOpen(stack []int, open func(int) bool) []int {
	for len(stack) > 0 && !open(stack[len(stack)-1]) {
		stack = stack[:len(stack)-1]
	}
	return stack
}
