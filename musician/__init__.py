"""One supervised session, and the SQL protocol that it speaks. It knows no agent."""
