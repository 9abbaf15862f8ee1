description: Check that each heading of a change spec stands in a canonical spec, then move the change to the archive.
version: 1
inputs:
  change: {type: string}
writes: ["specs/changes/**"]
run: |
  change="specs/changes/$INPUT_CHANGE.md" archived="specs/changes/archive/$INPUT_CHANGE.md"
  [ -f "$change" ] || change=$archived
  [ -f "$change" ] || { echo "the change spec specs/changes/$INPUT_CHANGE.md is gone"; exit 1; }
  headings() { tr -d '\r' | sed -n 's/^##* *//p' | sed 's/ *$//'; }
  find specs -path specs/changes -prune -o -type f -name '*.md' -exec awk 1 {} + > "$HOME/canonical"
  [ -s "$HOME/canonical" ] || { echo "there is no canonical spec under specs/"; exit 1; }
  headings < "$HOME/canonical" > "$HOME/headings"
  if headings < "$change" | grep -vxiF -f "$HOME/headings"; then
    echo "these headings of $change are in no canonical spec under specs/"
    exit 1
  fi
  mkdir -p specs/changes/archive
  [ "$change" = "$archived" ] || mv "$change" "$archived"
