"""The run as people see it. Views only read."""
