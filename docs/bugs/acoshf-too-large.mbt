fn main {
  println(@math.acoshf((8388607.5 : Float)) < (2.99999992468503e35 : Float))
}
