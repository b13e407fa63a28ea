"""The work with git for `conductor ship`. Nothing here touches a checkout, or moves the run's branch.

history.py      reads the run's branch
assembly.py     makes the new commits, as the policy has arranged them
resolutions.py  uses again what a sync did about a conflict
branch.py       puts the new commits under a name
"""
