fn main {
  println("a" =~ re"(?i:[^a])")
}
