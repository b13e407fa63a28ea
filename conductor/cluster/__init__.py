"""Sessions on a Ray cluster.

At home, `host` places a session and `relay` sees it through; they reach Ray by `link` and `gateway`. On a node, `node`
runs it. `letters` is all that passes between the two sides.
"""
