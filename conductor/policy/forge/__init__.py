"""What a run does about its forge: when it visits, and what follows from what it finds there."""
