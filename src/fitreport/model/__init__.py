"""A model as a value: a `Recipe` is fitted to a `Frame`, and then predicts and has effects.

Nothing outside this folder and text/families.py asks which family a model has.
"""
