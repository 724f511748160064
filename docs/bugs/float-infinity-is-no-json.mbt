fn main {
  println(@json.valid(@float.infinity.to_json().stringify()))
}
