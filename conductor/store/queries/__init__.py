"""The SQL of the commands that look at a run or steer it. Nothing here loads pydantic, which is slow to import."""
