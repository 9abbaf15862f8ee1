// Records the calls of watched functions, and makes the plan's calls from inside them. It is added to a file as a module.
// Rust cannot ask at run time what a type can do, so the choice among impls is made by how often a reference is taken.
extern crate std;
use self::std::borrow::{Borrow, BorrowMut};
use self::std::cell::RefCell;
use self::std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use self::std::io::Write;
use self::std::prelude::v1::*;
use self::std::time::{Duration, Instant};
use self::std::{fmt, format, fs, hash, panic, process, sync, thread, thread_local, vec};

const MAX_STEPS: usize = 100_000;
const MAX_CALLS: usize = 100;
const MAX_ITEMS: usize = 100;

#[derive(Clone)]
pub struct Node {
    kind: char,
    name: String,
    text: String,
    items: Vec<Node>,
}

fn node(kind: char, name: &str, text: &str, items: Vec<Node>) -> Node {
    Node { kind, name: name.into(), text: text.into(), items }
}

fn unnamed(kind: char, name: &str, text: &str, values: Vec<Node>) -> Node {
    node(kind, name, text, values.into_iter().flat_map(|value| vec![node('s', "", "", vec![]), value]).collect())
}

fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{:02x}", byte)).collect()
}

fn unhex(text: &str) -> Option<String> {
    let bytes: Option<Vec<u8>> = (0..text.len() / 2).map(|i| u8::from_str_radix(&text[2 * i..2 * i + 2], 16).ok()).collect();
    String::from_utf8(bytes?).ok()
}

impl Node {
    fn encode(&self) -> String {
        let first = format!("{}{}.{}.{}", self.kind, hex(&self.name), hex(&self.text), self.items.len());
        self.items.iter().fold(first, |line, item| line + " " + &item.encode())
    }

    fn decode<'a>(words: &mut dyn Iterator<Item = &'a str>) -> Option<Node> {
        let word = words.next()?;
        let parts: Vec<&str> = word[1..].split('.').collect();
        let items: Option<Vec<Node>> = (0..parts[2].parse::<usize>().ok()?).map(|_| Node::decode(words)).collect();
        Some(node(word.chars().next()?, &unhex(parts[0])?, &unhex(parts[1])?, items?))
    }

    pub fn at(&self, i: usize) -> Option<&Node> {
        self.items.get(i)
    }
}

pub fn all(items: &[Node]) -> Node {
    node('l', "", "", items.to_vec())
}

pub use self::std::option::Option::Some as some;

/// A type whose values can be written and built again.
pub trait Data: Sized {
    fn write(&self) -> Node;
    fn build(node: &Node) -> Option<Self>;
}

macro_rules! scalars {
    ($kind:expr, $($name:ty)*) => {$(
        impl Data for $name {
            fn write(&self) -> Node { node($kind, "", &self.to_string(), vec![]) }
            fn build(node: &Node) -> Option<Self> { if node.kind == $kind { node.text.parse().ok() } else { None } }
        }
    )*};
}
scalars!('i', u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
scalars!('f', f32 f64);
scalars!('b', bool);
scalars!('c', char);
scalars!('s', String);

impl<'a> Data for &'a str {
    fn write(&self) -> Node { node('s', "", self, vec![]) }
    fn build(node: &Node) -> Option<Self> { Some(Box::leak(String::build(node)?.into_boxed_str())) }
}

impl<T: Data> Data for Option<T> {
    fn write(&self) -> Node { self.as_ref().map_or(node('n', "", "", vec![]), |value| unnamed('r', "Some", "", vec![value.write()])) }
    fn build(node: &Node) -> Option<Self> { if node.kind == 'n' { Some(None) } else { T::build(node.at(1)?).map(Some) } }
}

impl<A: Data, B: Data> Data for (A, B) {
    fn write(&self) -> Node { unnamed('r', "", "", vec![self.0.write(), self.1.write()]) }
    fn build(node: &Node) -> Option<Self> { Some((A::build(node.at(1)?)?, B::build(node.at(3)?)?)) }
}

macro_rules! lists {
    ($($name:ident[$($bound:tt)*] $sorted:expr),*) => {$(
        impl<T: Data + $($bound)*> Data for $name<T> {
            fn write(&self) -> Node {
                let mut items: Vec<Node> = self.iter().map(Data::write).collect();
                if $sorted { items.sort_by_key(Node::encode) }
                all(&items)
            }
            fn build(node: &Node) -> Option<Self> { node.items.iter().map(T::build).collect() }
        }
    )*};
}
lists!(Vec[Sized] false, VecDeque[Sized] false, BTreeSet[Ord] false, HashSet[Eq + hash::Hash] true);

macro_rules! maps {
    ($($name:ident[$($bound:tt)*]),*) => {$(
        impl<K: Data + $($bound)*, V: Data> Data for $name<K, V> {
            fn write(&self) -> Node {
                let mut pairs: Vec<Vec<Node>> = self.iter().map(|(key, value)| vec![key.write(), value.write()]).collect();
                pairs.sort_by_key(|pair| pair[0].encode());
                node('m', "", "", pairs.concat())
            }
            fn build(node: &Node) -> Option<Self> { node.items.chunks(2).map(|pair| Some((K::build(&pair[0])?, V::build(&pair[1])?))).collect() }
        }
    )*};
}
maps!(BTreeMap[Ord], HashMap[Eq + hash::Hash]);

/// A value of the test's call.
pub struct Live<'a, T: ?Sized + 'a>(pub &'a T);

/// A list whose items can only be cloned. An input names them by their places in the test's own list.
pub trait Items: ToOwned {
    type Item;
    fn items(&self) -> &[Self::Item];
    fn pick(&self, node: &Node) -> Option<Self::Owned>;
}

impl<T: Clone> Items for [T] {
    type Item = T;
    fn items(&self) -> &[T] { self }
    fn pick(&self, node: &Node) -> Option<Vec<T>> {
        if node.kind != 'l' { return Some(self.to_vec()) }
        node.items.iter().map(|item| self.get(item.text.parse::<usize>().ok()?).cloned()).collect()
    }
}

impl<T: Clone> Items for Vec<T> {
    type Item = T;
    fn items(&self) -> &[T] { self }
    fn pick(&self, node: &Node) -> Option<Vec<T>> { self[..].pick(node) }
}

fn printed<T: ?Sized + fmt::Debug>(number: &str, value: &T) -> Node {
    unnamed('o', "", number, vec![node('t', "", &format!("{:?}", value).chars().take(10_000).collect::<String>(), vec![])])
}

pub trait ShowData { fn show(&self) -> Node; }
impl<'a, T: ?Sized + ToOwned> ShowData for &'a &'a &'a &'a Live<'a, T> where T::Owned: Data {
    fn show(&self) -> Node { self.0.to_owned().write() }
}
pub trait ShowItems { fn show(&self) -> Node; }
impl<'a, T: ?Sized + Items> ShowItems for &'a &'a &'a Live<'a, T> where T::Item: fmt::Debug {
    fn show(&self) -> Node {
        if self.0.items().len() > MAX_ITEMS { return printed("", self.0.items()) }
        node('l', "", "", self.0.items().iter().enumerate().map(|(i, item)| printed(&i.to_string(), item)).collect())
    }
}
pub trait ShowCount { fn show(&self) -> Node; }
impl<'a, T: ?Sized + Items> ShowCount for &'a &'a Live<'a, T> {
    fn show(&self) -> Node {
        if self.0.items().len() > MAX_ITEMS { return node('o', "", "", vec![]) }
        node('l', "", "", (0..self.0.items().len()).map(|i| node('o', "", &i.to_string(), vec![])).collect())
    }
}
pub trait ShowDebug { fn show(&self) -> Node; }
impl<'a, 'b, T: ?Sized + fmt::Debug> ShowDebug for &'b Live<'a, T> {
    fn show(&self) -> Node { printed("", self.0) }
}
pub trait ShowNothing { fn show(&self) -> Node; }
impl<'a, T: ?Sized> ShowNothing for Live<'a, T> {
    fn show(&self) -> Node { node('o', "", "", vec![]) }
}

// The owned form of an argument is built from the plan, or else cloned. It is leaked, so that it outlives any lifetime.
pub trait OwnData<O> { fn owned(&self, node: &Node) -> Option<O>; }
impl<'a, 'b, T: ?Sized + ToOwned> OwnData<T::Owned> for &'b &'b &'b Live<'a, T> where T::Owned: Data {
    fn owned(&self, node: &Node) -> Option<T::Owned> { Data::build(node) }
}
pub trait OwnItems<O> { fn owned(&self, node: &Node) -> Option<O>; }
impl<'a, 'b, T: ?Sized + Items> OwnItems<T::Owned> for &'b &'b Live<'a, T> {
    fn owned(&self, node: &Node) -> Option<T::Owned> { self.0.pick(node) }
}
pub trait OwnClone<O> { fn owned(&self, node: &Node) -> Option<O>; }
impl<'a, 'b, T: ?Sized + ToOwned> OwnClone<T::Owned> for &'b Live<'a, T> {
    fn owned(&self, _: &Node) -> Option<T::Owned> { Some(self.0.to_owned()) }
}
pub trait OwnNothing<O> { fn owned(&self, node: &Node) -> Option<O>; }
impl<'a, T> OwnNothing<T> for Live<'a, T> {
    fn owned(&self, _: &Node) -> Option<T> { None }
}

pub trait ShareData<'a, T: ?Sized> { fn shared(&self, node: &Node) -> Option<&'a T>; }
impl<'a, 'b, T: ?Sized + ToOwned> ShareData<'a, T> for &'b &'b Live<'a, T> where T::Owned: Data + 'a {
    fn shared(&self, node: &Node) -> Option<&'a T> { Some(Borrow::borrow(&*Box::leak(Box::new(<T::Owned as Data>::build(node)?)))) }
}
pub trait ShareItems<'a, T: ?Sized> { fn shared(&self, node: &Node) -> Option<&'a T>; }
impl<'a, 'b, T: ?Sized + Items> ShareItems<'a, T> for &'b Live<'a, T> where T::Owned: 'a {
    fn shared(&self, node: &Node) -> Option<&'a T> { Some(Borrow::borrow(&*Box::leak(Box::new(self.0.pick(node)?)))) }
}
pub trait ShareLive<'a, T: ?Sized> { fn shared(&self, node: &Node) -> Option<&'a T>; }
impl<'a, T: ?Sized> ShareLive<'a, T> for Live<'a, T> {
    fn shared(&self, _: &Node) -> Option<&'a T> { Some(self.0) }
}

pub fn lend<'a, T: ?Sized, O: BorrowMut<T>>(_: &T, owned: &'a mut O) -> &'a mut T {
    owned.borrow_mut()
}

struct Stuck;

#[derive(Default)]
struct Trace {
    busy: bool,
    steps: usize,
    last: i64,
    path: BTreeSet<i64>,
    calls: HashMap<usize, usize>,
}

thread_local!(static TRACE: RefCell<Trace> = RefCell::new(Trace::default()));

pub fn step(statement: i64) {
    let stuck = TRACE.try_with(|trace| {
        let mut trace = trace.borrow_mut();
        if trace.busy {
            trace.steps += 1;
            trace.last = statement;
            trace.path.insert(statement);
        }
        trace.busy && trace.steps > MAX_STEPS
    });
    if stuck == Ok(true) && !thread::panicking() {
        panic::resume_unwind(Box::new(Stuck));
    }
}

fn write(fields: &[&str]) {
    let file = fs::OpenOptions::new().append(true).create(true).open("@proofmill-log@");
    let _ = file.and_then(|mut file| file.write_all((fields.join("\t") + "\n").as_bytes()));
}

/// How a call ended: its ending, its steps, its last statement, its path and its result.
pub struct Ended([String; 5]);

pub fn run<F: FnOnce() -> Node>(call: F) -> Ended {
    TRACE.with(|trace| {
        let mut trace = trace.borrow_mut();
        trace.steps = 0;
        trace.last = -1;
        trace.path.clear();
    });
    let (ending, result) = match panic::catch_unwind(panic::AssertUnwindSafe(call)) {
        Ok(result) => ("returned", result),
        Err(ref thrown) if thrown.is::<Stuck>() => ("hung", node('n', "", "", vec![])),
        Err(thrown) => {
            let message = thrown.downcast_ref::<&str>().map(|text| text.to_string()).or(thrown.downcast_ref::<String>().cloned());
            ("threw", node('e', "a panic", &message.unwrap_or_default(), vec![]))
        }
    };
    TRACE.with(|trace| {
        let mut trace = trace.borrow_mut();
        let path: Vec<String> = trace.path.iter().map(i64::to_string).collect();
        let steps = self::std::mem::replace(&mut trace.steps, 0);
        Ended([ending.into(), steps.to_string(), trace.last.to_string(), path.join(","), result.encode()])
    })
}

/// Is called as a function starts. `make` builds an input's arguments, and gives them before the call, its end, and them after it.
pub fn enter(number: usize, arguments: &dyn Fn() -> Node, make: &dyn Fn(&Node) -> Option<(Node, Ended, Node)>) {
    let entered = TRACE.try_with(|trace| {
        let mut trace = trace.borrow_mut();
        let calls = trace.calls.get(&number).map_or(1, |calls| calls + 1);
        if trace.busy || calls > MAX_CALLS {
            return None;
        }
        trace.calls.insert(number, calls);
        trace.busy = true;
        trace.steps = 0;
        Some(calls)
    });
    if let Ok(Some(calls)) = entered {
        let test = thread::current().name().filter(|name| *name != "main").unwrap_or("").to_string();
        let anchor = format!("{}#{}", hex(&test), calls);
        write(&["seed", &number.to_string(), "", &test, &anchor, &arguments().encode()]);
        // Each test has its own thread, and the first to come makes the calls that any could.
        let first = fs::OpenOptions::new().write(true).create_new(true).open(format!("/tmp/proofmill-{}-{}", process::id(), number)).is_ok();
        make_all(&[format!("{} {}", number, anchor), format!("{} {}", number, if first { "*" } else { "" })], make);
        TRACE.with(|trace| trace.borrow_mut().busy = false);
    }
}

fn make_all(keys: &[String], make: &dyn Fn(&Node) -> Option<(Node, Ended, Node)>) {
    let plan = fs::read_to_string("@proofmill-plan@").unwrap_or_default();
    let end = Instant::now() + Duration::from_millis(plan.lines().next().and_then(|line| line.parse().ok()).unwrap_or(0));
    let (alive, watched) = sync::mpsc::channel::<String>();
    thread::spawn(move || {
        let mut current = watched.recv().ok();
        while let Some(input) = current {
            current = watched.recv_timeout(Duration::from_secs(2)).map(Some).unwrap_or_else(|cause| {
                if cause == sync::mpsc::RecvTimeoutError::Timeout {
                    write(&["stuck", &input]);
                    process::exit(1);
                }
                None
            });
        }
    });
    for fields in plan.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        if !keys.iter().any(|key| key == fields[0]) || Instant::now() > end {
            continue;
        }
        write(&["start", fields[1]]);
        let _ = alive.send(fields[1].to_string());
        match Node::decode(&mut fields[2].split(' ')).and_then(|input| make(&input)) {
            Some((before, Ended(ended), after)) => write(&[&ended[0], fields[1], &ended[1], &ended[2], &ended[3], &before.encode(), &ended[4], &after.encode()]),
            None => write(&["unmade", fields[1]]),
        }
    }
}
