struct S {}
trait T { fn g() -> Int = _ }
impl T with fn g(a?) { 0 }
impl T for S
fn main { S::{}.g() }
