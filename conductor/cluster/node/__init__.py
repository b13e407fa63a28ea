"""The part of a cluster's run that works on a node."""
