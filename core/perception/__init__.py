"""Who sees what.

`gazes` holds the rule. `watch` gives the same answers in bulk, for fixed points over many frames,
with `tiles` and `shadows`.
"""
