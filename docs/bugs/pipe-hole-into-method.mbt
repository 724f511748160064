fn main {
  _ |> _.f()
}
