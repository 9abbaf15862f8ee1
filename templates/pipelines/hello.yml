description: One cheap read-only call that proves the checkout, the sandbox and the agent.
nodes:
  greet:
    role: scout
    prompt: hello
    timeout: 5m
    terminal: true
