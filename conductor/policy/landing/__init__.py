"""How finished work reaches the run's branch.

queue, items       who waits to land, and which errand each needs next
progress           what each errand's report means, and how an item leaves the queue
verdicts           which checks a commit needs, and whether it lands as verified
verification       what is wrong with a change before any check, and what is remembered of a check
inspection, junk   the findings in a change, and the files that are left out of it
paths, tallies     which files are tests, and how many tests a check ran
blame              whose fault a failed check is
right_of_way       who goes first after a conflict
regressions        the landed tasks' own checks, in the last proof
summaries          the commit's message
"""
