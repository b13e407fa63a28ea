"""The commands of checks and `setup`, in which every line and pipe counts."""
