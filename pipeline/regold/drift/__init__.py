"""Guards over a verifier's answers, and the status that they lead to."""
