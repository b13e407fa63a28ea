"""The decisions of `conductor ship`.

selection.py    what is kept, and what is folded where
judging.py      which checks the new commits need, and what their results mean
progress.py     the order of the steps, and what each report means
words.py        what the user is told

A shipment is not stored. Its request stays open until the branch is made, so after a kill it begins again, and finds
the checks that have passed.
"""
