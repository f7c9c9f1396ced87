"""The code that numba compiles. The soil always slides to the left here; callers mirror a section for the other way.

There are two sets of entries, compiled apart so that a register of plain slopes never waits for the second:
`plain` is Bishop's method on soil and water alone, and `general` is every method with every load.
"""
