"""The loop, and the slow work that it hands out."""
