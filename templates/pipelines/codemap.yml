description: Map entry points, call chains, risky spots and what to read next. Later plans reuse the map while it is current.
nodes:
  map:
    role: scout
    prompt: codemap
    require: [notes]
    keep: true
    terminal: true
