"""All of the daemon's SQL, as plain functions of a connection."""
