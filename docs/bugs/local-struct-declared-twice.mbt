fn f -> Int {
  struct Cell { item: T; seen: Int } derive()
  struct Cell()
  { item: 0, seen: 0 }
}
