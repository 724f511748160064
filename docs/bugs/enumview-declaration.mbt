enumview V { A } for Int with f(x) { A }
