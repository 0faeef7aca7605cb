"""Documents, reduced to the evidence context of one question."""
