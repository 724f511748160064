fn main {
  FixedArray::make(2, 0).blit_to(FixedArray::make(2, 1), len=-1)
  println("done")
}
