"""Whole games, which `batch` runs: does a model forfeit sooner under one framing?

`run` plays them, by the looks that `method` decides. `groups` shapes the stored turns for the `fits`,
`verdict` judges those, and `result` shows them with `sections`.
"""
