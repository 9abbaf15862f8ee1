needs: cargo
files:
  Cargo.toml: "[package]\nname = \"lib\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\ntest = false\n"
  Cargo.lock: "version = 3\n\n[[package]]\nname = \"lib\"\nversion = \"0.1.0\"\n"
  .gitignore: target
  src/lib.rs: "#![deny(warnings, unreachable_pub)]\n@source"
  tests/old.rs: "use lib::*;\n@old"
  tests/new.rs: "use lib::*;\n@new"
test: "#[test]\nfn @name() {\n    @body;\n}\n"
fixes:
  - shows: crash ^capital\("(|é.*)"\)
    base: "pub fn capital(word: &str) -> String { word.to_uppercase() }"
    wrong: "pub fn capital(word: &str) -> String { word[..1].to_uppercase() + &word[1..] }"
    right: |
      pub fn capital(word: &str) -> String {
          let mut chars = word.chars();
          chars.next().map_or(String::new(), |first| first.to_uppercase().chain(chars).collect())
      }
    old: assert_eq!(capital("a"), "A")
    new: assert_eq!(capital("dune"), "Dune")
  - shows: crash ^gaps\(&\[\]\)
    base: "pub fn gaps(posts: &[u32]) -> usize { posts.len() }"
    wrong: "pub fn gaps(posts: &[u32]) -> usize { posts.len() - 1 }"
    right: "pub fn gaps(posts: &[u32]) -> usize { posts.len().saturating_sub(1) }"
    old: assert!(gaps(&[1, 2]) > 0)
    new: assert_eq!(gaps(&[1, 2, 3]), 2)
  - shows: same-crash ^nth\(
    base: "pub fn nth(items: Vec<i32>, i: usize) -> Option<i32> { Some(items[i]) }"
    wrong: |
      pub fn nth(items: Vec<i32>, i: usize) -> Option<i32> {
          if items.is_empty() { return None; }
          Some(items[i])
      }
    right: "pub fn nth(items: Vec<i32>, i: usize) -> Option<i32> { items.get(i).copied() }"
    old: assert_eq!(nth(vec![4, 5], 1), Some(5))
    new: assert_eq!(nth(vec![], 0), None)
  - shows: 'crash ^Stock \{ left: 5 \}\.take\('
    base: |
      #[derive(Clone, Debug)]
      pub struct Stock { pub left: u32 }
      impl Stock {
          pub fn take(&mut self, wanted: Option<u32>) -> bool {
              if wanted.unwrap_or(1) >= self.left { return false; }
              self.left -= wanted.unwrap_or(1);
              true
          }
      }
    wrong: |
      #[derive(Clone, Debug)]
      pub struct Stock { pub left: u32 }
      impl Stock {
          pub fn take(&mut self, wanted: Option<u32>) -> bool {
              if wanted.unwrap_or(1) > self.left + 1 { return false; }
              self.left -= wanted.unwrap_or(1);
              true
          }
      }
    right: |
      #[derive(Clone, Debug)]
      pub struct Stock { pub left: u32 }
      impl Stock {
          pub fn take(&mut self, wanted: Option<u32>) -> bool {
              if wanted.unwrap_or(1) > self.left { return false; }
              self.left -= wanted.unwrap_or(1);
              true
          }
      }
    old: "assert!(Stock { left: 5 }.take(Some(2)))"
    new: "assert!(Stock { left: 5 }.take(Some(5)))"
  - shows: 'crash ^Bag \{ items: \[\] \}\.mean\(\)'
    base: |
      #[derive(Clone, Debug)]
      pub struct Bag { pub items: Vec<u32> }
      impl Bag {
          pub fn mean(&self) -> u32 { self.items.first().copied().unwrap_or(0) }
      }
    wrong: |
      #[derive(Clone, Debug)]
      pub struct Bag { pub items: Vec<u32> }
      impl Bag {
          pub fn mean(&self) -> u32 { self.items.iter().sum::<u32>() / self.items.len() as u32 }
      }
    right: |
      #[derive(Clone, Debug)]
      pub struct Bag { pub items: Vec<u32> }
      impl Bag {
          pub fn mean(&self) -> u32 { self.items.iter().sum::<u32>() / self.items.len().max(1) as u32 }
      }
    old: 'assert_eq!(Bag { items: vec![2] }.mean(), 2)'
    new: 'assert_eq!(Bag { items: vec![2, 4] }.mean(), 3)'
  - shows: 'crash ^Tag\(".*"\)\.pad\(0\)'
    base: |
      use std::fmt::{Debug, Display, Formatter};
      #[derive(Debug)]
      pub struct Tag(pub &'static str);
      impl Display for Tag { fn fmt(&self, f: &mut Formatter) -> std::fmt::Result { f.write_str(self.0) } }
      impl Tag { pub fn pad(&self, width: usize) -> String { self.to_string() + &" ".repeat(width) } }
    wrong: |
      use std::fmt::{Debug, Display, Formatter};
      #[derive(Debug)]
      pub struct Tag(pub &'static str);
      impl Display for Tag { fn fmt(&self, f: &mut Formatter) -> std::fmt::Result { f.pad(self.0) } }
      impl Tag { pub fn pad(&self, width: usize) -> String { self.to_string() + &" ".repeat(width - self.0.len()) } }
    right: |
      use std::fmt::{Debug, Display, Formatter};
      #[derive(Debug)]
      pub struct Tag(pub &'static str);
      impl Display for Tag { fn fmt(&self, f: &mut Formatter) -> std::fmt::Result { f.pad(self.0) } }
      impl Tag { pub fn pad(&self, width: usize) -> String { format!("{self:width$}") } }
    old: assert!(Tag("a").pad(2).starts_with("a "))
    new: assert_eq!(Tag("ab").pad(3), "ab ")
  - shows: crash ^pages\(&\[.*\], 0\)
    base: "pub fn pages<T: Clone, const MOST: usize>(items: &[T], size: usize) -> Vec<Vec<T>> { vec![items[..size.min(items.len()).min(MOST)].to_vec()] }"
    wrong: "pub fn pages<T: Clone, const MOST: usize>(items: &[T], size: usize) -> Vec<Vec<T>> { items.chunks(size.min(MOST)).map(<[T]>::to_vec).collect() }"
    right: "pub fn pages<T: Clone, const MOST: usize>(items: &[T], size: usize) -> Vec<Vec<T>> { items.chunks(size.clamp(1, MOST)).map(<[T]>::to_vec).collect() }"
    old: assert_eq!(pages::<_, 9>(&[1, 2], 2), [[1, 2]])
    new: assert_eq!(pages::<_, 9>(&[1, 2], 1), [[1], [2]])
  - shows: crash ^total\(&\[\],
    base: |
      #[derive(Clone, Debug)]
      pub struct Line(pub u32);
      pub fn total<'a>(lines: &'a [Line], fee: u32) -> u32 { lines.iter().map(|line| line.0).sum::<u32>().max(fee) }
    wrong: |
      #[derive(Clone, Debug)]
      pub struct Line(pub u32);
      pub fn total<'a>(lines: &'a [Line], fee: u32) -> u32 { lines.iter().map(|line| line.0).reduce(|a, b| a + b).unwrap() + fee }
    right: |
      #[derive(Clone, Debug)]
      pub struct Line(pub u32);
      pub fn total<'a>(lines: &'a [Line], fee: u32) -> u32 { lines.iter().map(|line| line.0).sum::<u32>() + fee }
    old: assert_eq!(total(&[Line(2), Line(3)], 0), 5)
    new: assert_eq!(total(&[Line(2)], 1), 3)
