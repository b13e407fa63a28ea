"""What a plan is, and how one is read, validated and revised."""
