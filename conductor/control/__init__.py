"""What `Run` does when it steers a run, starts its daemon or cleans up after it."""
