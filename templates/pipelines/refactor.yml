description: Pin today's behaviour with characterisation tests, then change the code and prove that they still pass.
extends: default
nodes:
  plan:
    default_proof: preserved
    instructions: This is a refactoring. Each criterion names behaviour that must not change, and is proved as `preserved`.
  test:
    instructions: >-
      Write characterisation tests first: they record what the code does today, oddities included, and must pass now.
      Name existing tests where they already pin a criterion.
