"""Every decision of the daemon, as pure functions: no I/O, no clock, no asyncio.

facts, events      what the policy is shown, and what it is told
actions, errands   what it decides, and the slow work that it can order
step               one task's next step, with musicians, operator, steering and remarks
course             the whole run's next step, with admission, limits, agents and examination
acceptance         whether the goal is met, by its rulings
amendment          an edited plan; additions, repairs and revisions are the other ways in which it changes
recovery           what to believe after the database was lost
failures/          what follows when something fails
landing/           how finished work reaches the branch
shipping/, forge/  the decisions of `ship`, and those about a pull request
"""
