fn main {
  println((9007199791611905L).to_float())
}
