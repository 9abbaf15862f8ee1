description: Write an approved spec to specs/changes/CHANGE.md.
version: 1
inputs:
  change: {type: string}
  spec: {type: string}
writes: ["specs/changes/**"]
run: |
  mkdir -p specs/changes
  printf '%s\n' "$INPUT_SPEC" > "specs/changes/$INPUT_CHANGE.md"
