const A : String = -1U

fn f -> Int {
  match s {
    [.. A, _, _] => 0
  }
}
