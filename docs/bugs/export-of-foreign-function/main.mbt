pub fn f(x : Double) -> Double = "Math" "abs"

fn main {
  println(0)
}
