"""A talk, which is a channel or a debate: what has been said, what its moderator is asked, and what it comes to."""
