"""Questions of meaning, which a model answers: what is owed, and whether the result keeps to it."""
