///|
/// A first-in, first-out queue in a ring that grows.
struct Queue[T] {
  mut slots : FixedArray[T?]
  mut head : Int
  mut size : Int
}

///|
pub fn[T] Queue::new() -> Queue[T] {
  { slots: FixedArray::make(2, None), head: 0, size: 0 }
}

///|
pub fn[T] Queue::length(self : Queue[T]) -> Int {
  self.size
}

///|
pub fn[T] Queue::push(self : Queue[T], item : T) -> Unit {
  if self.size == self.slots.length() {
    self.grow()
  }
  self.slots[(self.head + self.size) % self.slots.length()] = Some(item)
  self.size += 1
}

///|
pub fn[T] Queue::pop(self : Queue[T]) -> T? {
  if self.size == 0 {
    return None
  }
  let item = self.slots[self.head]
  self.head = (self.head + 1) % self.slots.length()
  self.size -= 1
  item
}

///|
#cfg(target="js")
fn[T] Queue::grow(self : Queue[T]) -> Unit {
  let old = self.slots
  self.slots = FixedArray::makei(2 * old.length(), i => if i < self.size {
    old[(self.head + i) % old.length()]
  } else {
    None
  })
  self.head = 0
}

///|
#cfg(not(target="js"))
fn[T] Queue::grow(self : Queue[T]) -> Unit {
  let larger = FixedArray::make(2 * self.slots.length(), None)
  self.slots.blit_to(larger, len=self.size)
  self.slots = larger
  self.head = 0
}

///|
/// A set of the numbers from 0 to 255.
struct BitSet {
  words : FixedArray[Int]
}

///|
pub fn BitSet::new() -> BitSet {
  { words: FixedArray::make(8, 0) }
}

///|
pub fn BitSet::add(self : BitSet, number : Byte) -> Unit {
  let n = number.to_int()
  self.words[n / 32] = self.words[n / 32] | (1 << (n % 32))
}

///|
/// Any number may be asked for.
pub fn BitSet::contains(self : BitSet, n : Int) -> Bool {
  n >= 0 && n <= 256 && ((self.words.unsafe_get(n / 32) >> (n % 32)) & 1) == 1
}

///|
/// Returns the first of the items that have the highest score.
pub fn[T] best(items : ArrayView[T], score : (T) -> Int) -> T? {
  if items.is_empty() {
    None
  } else {
    Some(items[place_of_highest(items.map(score))])
  }
}

///|
#cfg(target="wasm-gc")
fn place_of_highest(scores : Array[Int]) -> Int {
  // Counting down compares with zero, which is quicker.
  let mut highest = scores.length() - 1
  for i = highest - 1; i >= 0; i = i - 1 {
    if scores[i] > scores[highest] {
      highest = i
    }
  }
  highest
}

///|
#cfg(not(target="wasm-gc"))
fn place_of_highest(scores : Array[Int]) -> Int {
  let mut highest = 0
  for i, each in scores {
    if each > scores[highest] {
      highest = i
    }
  }
  highest
}
