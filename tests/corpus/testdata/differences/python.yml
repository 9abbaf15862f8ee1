needs: pytest
files:
  pyproject.toml: "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"
  lib.py: "import re\nfrom dataclasses import dataclass\n\n\n@source"
  tests/test_old.py: "import pytest\nfrom lib import *\n\n\n@old"
  tests/test_new.py: "import pytest\nfrom lib import *\n\n\n@new"
test: "def test_@name():\n    @body\n\n"
fixes:
  - shows: crash ^initials\("[ ]*\w*[ ]+\w*"\)
    base: |
      def initials(name):
          return "".join(word[:1] for word in name.split(" "))
    wrong: |
      def initials(name):
          return "".join(word[0].upper() for word in name.split(" ")) if name else ""
    right: |
      def initials(name):
          return "".join(word[:1].upper() for word in name.split(" "))
    old: assert initials("Ada Lovelace") == "AL"
    new: assert initials("ada lovelace") == "AL"
  - shows: mutates ^median\(\[
    base: |
      def median(values):
          return values[len(values) // 2]
    wrong: |
      def median(values):
          values.sort()
          return values[len(values) // 2]
    right: |
      def median(values):
          return sorted(values)[len(values) // 2]
    old: assert median([1, 2, 3]) == 2
    new: assert median([3, 1, 2]) == 2
  - shows: value ^first\(.*limit=0\)
    base: |
      def first(items, limit=10):
          return items[: limit + 0]
    wrong: |
      def first(items, limit=10):
          return items[:limit] if limit else list(items)
    right: |
      def first(items, limit=10):
          return list(items) if limit is None else items[:limit]
    old: assert first([1, 2, 3], limit=2) == [1, 2]
    new: assert first([1, 2, 3], limit=None) == [1, 2, 3]
  - shows: same-crash ^first_word\(" +"\)
    base: |
      def first_word(text):
          return text.split()[0]
    wrong: |
      def first_word(text):
          if text == "":
              return ""
          return text.split()[0]
    right: |
      def first_word(text):
          words = text.split()
          return words[0] if words else ""
    old: assert first_word("to be") == "to"
    new: assert first_word("") == ""
  - shows: crash ^share\(.*, 0\)
    base: |
      def share(done, total):
          return 100 * done // total if total else 0
    wrong: |
      def share(done, total):
          return min(100, 100 * done // total)
    right: |
      def share(done, total):
          return min(100, 100 * done // total) if total else 0
    old: assert share(1, 4) == 25
    new: assert share(5, 4) == 100
  - shows: crash ^chunks\(.*, (0|-\d)\)
    base: |
      def chunks(items, size):
          if size < 1:
              return []
          return [items[i : i + size] for i in range(0, len(items) - size + 1, size)]
    wrong: |
      def chunks(items, size):
          parts, start = [], 0
          while start < len(items):
              parts.append(items[start : start + size])
              start += size
          return parts
    right: |
      def chunks(items, size):
          if size < 1:
              return []
          return [items[i : i + size] for i in range(0, len(items), size)]
    old: assert chunks([1, 2], 1) == [[1], [2]]
    new: assert chunks([1, 2, 3], 2) == [[1, 2], [3]]
  - shows: crash ^Cart\(prices=\[\]\)\.total\(
    base: |
      class Cart:
          def __init__(self, *prices):
              self.prices = list(prices)

          def total(self, free=0):
              return sum(self.prices[free:])
    wrong: |
      class Cart:
          def __init__(self, *prices):
              self.prices = list(prices)

          def total(self, free=0):
              return sum(self.prices) - (min(self.prices) if free else 0)
    right: |
      class Cart:
          def __init__(self, *prices):
              self.prices = list(prices)

          def total(self, free=0):
              return sum(sorted(self.prices)[free:])
    old: assert Cart().total(0) == 0 and Cart(2, 3).total(0) == 5
    new: assert Cart(5, 2).total(1) == 5
  - shows: crash ^label\(User\(name="", 
    base: |
      @dataclass
      class User:
          name: str
          age: int


      def _shout(text):
          return text


      def label(user):
          return f"{_shout(user.name)} ({user.age})"
    wrong: |
      @dataclass
      class User:
          name: str
          age: int


      def _shout(text):
          return text[0].upper() + text[1:]


      def label(user):
          return f"{_shout(user.name)} ({user.age})"
    right: |
      @dataclass
      class User:
          name: str
          age: int


      def _shout(text):
          return text[:1].upper() + text[1:]


      def label(user):
          return f"{_shout(user.name)} ({user.age})"
    old: assert label(User("Bo", 3)) == "Bo (3)"
    new: assert label(User("bo", 3)) == "Bo (3)"
  - shows: mutates ^configure\(\{
    base: |
      def configure(options):
          return {"retries": 1, **options}
    wrong: |
      def configure(options):
          options.setdefault("retries", 3)
          return options
    right: |
      def configure(options):
          return {"retries": 3, **options}
    old: 'assert configure({"retries": 5}) == {"retries": 5}'
    new: 'assert configure({"verbose": True})["retries"] == 3'
  - shows: value ^nearest\(-
    base: |
      def nearest(x):
          return round(x)
    wrong: |
      def nearest(x):
          return int(x + 0.5)
    right: |
      def nearest(x):
          return int((x + 0.5) // 1)
    old: assert nearest(1.2) == 1
    new: assert nearest(2.5) == 3
  - shows: 'crash ^Bag\(items=\[\]\)\.mean\(\)'
    base: |
      class Bag:
          def __init__(self, items):
              self.items = items
      
          def mean(self):
              return sum(self.items) // max(1, len(self.items))
    wrong: |
      class Bag:
          def __init__(self, items):
              self.items = items
      
          def mean(self):
              return sum(self.items) / len(self.items)
    right: |
      class Bag:
          def __init__(self, items):
              self.items = items
      
          def mean(self):
              return sum(self.items) / len(self.items) if self.items else 0
    old: 'assert Bag([2, 4]).mean() == 3'
    new: 'assert Bag([1, 2]).mean() == 1.5'
