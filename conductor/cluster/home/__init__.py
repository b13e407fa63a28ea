"""The part of a cluster's run that stays beside the daemon."""
