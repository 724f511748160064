struct S {
  __proto__ : Int
}

fn main {
  let a = S::{ __proto__: 0 }
  println(a.__proto__)
}
