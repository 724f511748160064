struct S { a : S; b : String }
fn f(s : S) -> Bool {
  match s { { b: "", .. } => true }
}
