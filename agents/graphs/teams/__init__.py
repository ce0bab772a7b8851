"""A team's graphs. Each is named as in a team file's `kind`."""
