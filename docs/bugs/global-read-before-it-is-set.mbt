suberror E

let a : String = (E : Error).to_string()

let b : Int = [1][0]

impl Show for E with output(_, out) {
  out.write_object(b)
}

fn main {
  println(a)
}
