"""The Python API: `Room`, and the plugins that come with it."""
