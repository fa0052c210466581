"""The learning algorithms, one to a file. Nothing here knows about any task.

Start with `q_learning`, then `sarsa`, `expected_sarsa`, `double_q`, `monte_carlo` and `dyna_q`.
`interface` says what an agent is, `context` what it is given, and `policies` how it explores.

`@inlined` and `@with_methods` let the compiler use a function. It is still ordinary Python.
"""
