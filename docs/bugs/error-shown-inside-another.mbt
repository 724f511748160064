suberror A

suberror B

impl Show for A with output(_, out) {
  out.write_string((B : Error).to_string())
}

impl Show for B with output(_, out) {
  out.write_string("b")
}

fn main {
  println((A : Error).to_string())
}
