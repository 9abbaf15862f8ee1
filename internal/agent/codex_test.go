package agent

import "testing"

func TestStrictSchemaSpellsOptionalFieldsAsNullable(t *testing.T) {
	const (
		loose  = `{"properties":{"list":{"items":{"properties":{"note":{"type":"string"}}}}},"required":["list"]}`
		strict = `{"additionalProperties":false,"properties":{"list":{"items":{"additionalProperties":false,` +
			`"properties":{"note":{"anyOf":[{"type":"string"},{"type":"null"}]}},"required":["note"]}}},"required":["list"]}`
	)
	if got := strictSchema([]byte(loose)); got != strict {
		t.Errorf("got %s", got)
	}
}
