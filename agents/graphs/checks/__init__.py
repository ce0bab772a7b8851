"""Questions of fact, which code answers from the journal and the files."""
