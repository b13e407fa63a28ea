"""What follows when something fails.

classify         names a failure
rules            applies the plan's own `fixes` to it
ladder           chooses the response to a task's failure, and carries that out
consultation     takes a blocked task to the Repetiteur
retry            says whether an errand is tried again
history          compares a task's failures with each other
evidence         picks the telling part of a command's output
context_window   answers a musician whose context is filling up
hints            lists the commands that go on from a failure
"""
