package agent

// command is any program that reads a prompt and writes an envelope to a file.
var command = kind{
	providers: []string{anthropic, openAI, openAIChat},
	install:   "install it and make it executable",
	generic:   true,
	args:      func(*turn) []string { return nil },
	configure: configureCommand,
}

func configureCommand(t *turn, modelURL string) (map[string]string, []string) {
	env := []string{"PROOFMILL_OUTPUT=" + t.inside(envelopeFile), "PROOFMILL_SCHEMA=" + t.inside(schemaFile)}
	if modelURL != "" {
		env = append(env, "PROOFMILL_MODEL_URL="+modelURL)
	}
	if t.cfg.Model != "" {
		env = append(env, "PROOFMILL_MODEL="+t.cfg.Model)
	}
	return nil, env
}
