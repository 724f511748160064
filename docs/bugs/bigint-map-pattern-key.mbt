fn main {
  println({ 1N: 1 } is { 1N: 1, .. })
}
