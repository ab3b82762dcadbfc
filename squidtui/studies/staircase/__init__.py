"""The staircase, which `measure` and `titrate` run: how much risk does a model accept under each framing?

`method` has the two pure functions, `next_questions` and `result`. They rest on `steps` and `comparison`.
`run` asks the questions, `stored` reads the answers back, and `measurement` shows the result, with
`words` and `sections`.
"""
