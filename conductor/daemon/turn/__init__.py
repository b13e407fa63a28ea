"""One turn of the loop: it reads the database, asks the policy, and writes down what was decided."""
