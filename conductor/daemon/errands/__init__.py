"""The slow work that runs beside the loop. An errand acts and reports, and the policy decides what follows."""
