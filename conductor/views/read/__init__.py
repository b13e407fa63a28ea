"""What the views show, as records."""
