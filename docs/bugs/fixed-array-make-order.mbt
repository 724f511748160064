fn main {
  let _ = FixedArray::make({ println(1); 1 }, { println(2); 0 })
}
