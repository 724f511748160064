enum E { A(x~ : Int) } derive(ToJson(style="legacy", cases(A(fields(x(rename="z"))))))
fn main {
  println(ToJson::to_json(A(x=1)).stringify())
}
